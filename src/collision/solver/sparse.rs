//! A value for each body, where few bodies have any but the default.

use bevy::ecs::storage::SparseSet;

#[derive(Default)]
pub struct Sparse<T: 'static> {
    values: SparseSet<u32, T>,
    default: T,
}

impl<T> Sparse<T> {
    pub fn clear(&mut self) {
        self.values.clear();
    }
}

impl<T> core::ops::Index<usize> for Sparse<T> {
    type Output = T;

    fn index(&self, body: usize) -> &T {
        self.values.get(body as u32).unwrap_or(&self.default)
    }
}

impl<T: Default> core::ops::IndexMut<usize> for Sparse<T> {
    fn index_mut(&mut self, body: usize) -> &mut T {
        self.values.get_or_insert_with(body as u32, T::default)
    }
}
