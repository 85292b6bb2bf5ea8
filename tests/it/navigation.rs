//! Routes round walls, and crowds that give way.

mod crowds;
mod giving_way;
mod oracle;
mod routes;
mod town;
mod walking;
