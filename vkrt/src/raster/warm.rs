//! Making a draw's pipeline ahead of the draw.

use super::{ColorTargets, DepthTarget, DrawState, Raster};
use crate::{Gpu, Result};

impl Gpu {
    /// As [`warm`](Self::warm), for drawing `raster` with `state` in a pass on these targets.
    ///
    /// Nothing is drawn or cleared. Only the targets' formats and samples count, and which of them
    /// are resolved, so images of one pixel serve.
    ///
    /// # Errors
    /// If the shaders, the state and the targets do not suit one another or the device.
    pub fn warm_raster<'t, R: Raster + ?Sized>(
        &self,
        raster: &R,
        state: &DrawState,
        colors: impl ColorTargets<'t>,
        depth: impl Into<Option<DepthTarget<'t>>>,
    ) -> Result<()> {
        // They are never submitted; the pipeline stays with the `Gpu`.
        let mut commands = self.commands()?;
        let mut pass = commands.pass(colors, depth)?;
        pass.set_state(state);
        with_newest!(raster => pass.bind_pipeline::<R>(raster))
    }
}
