//! The bound on the memory of one enumeration.

use relsep_core::Stop;

/// The bytes that are still free.
pub(super) struct Memory(pub(super) usize);

impl Memory {
    pub(super) fn claim(&mut self, bytes: usize) -> Result<(), Stop> {
        self.0 = self.0.checked_sub(bytes).ok_or(Stop::Memory)?;
        Ok(())
    }
}
