//! Blends a whole canvas over another image.

use crate::canvas::frame::{Transfer, is_linear};
use crate::format::ColorFormat;
use crate::{Blend, Commands, DrawState, Image2D, Result, Texture, raster};

#[raster("canvas/overlay.frag")]
struct Overlay {
    #[spec]
    transfer: u32,
    source: Texture,
}

pub(crate) fn overlay<P: ColorFormat, Q: ColorFormat>(
    commands: &mut Commands,
    source: &Image2D<P>,
    target: &Image2D<Q>,
) -> Result<()> {
    let transfer = Transfer::between(is_linear::<P>(), is_linear::<Q>()) as u32;
    let mut pass = commands.pass(target.load(), None)?;
    pass.set_state(&DrawState { blend: Some(Blend::PREMULTIPLIED), ..DrawState::default() });
    pass.draw(&Overlay { transfer, source: source.into() }, 3)
}
