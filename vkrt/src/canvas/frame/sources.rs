//! The images that a frame draws.

use foldhash::HashMap;
use glam::Vec4;
use kurbo::Size;

use crate::ash::vk;
use crate::format::ColorFormat;
use crate::{Image2D, Texture};

/// What is worked out once for a run of sprites from one image.
#[derive(Clone, Copy, Default)]
pub(crate) struct Source {
    /// Without memory for a view, the draw call fails in turn and says so.
    view: Option<vk::ImageView>,
    pub size: Size,
    /// The size of a texel in texture coordinates, twice over.
    pub per_texel: Vec4,
    /// It gets one when it is first seen to show.
    number: Option<u32>,
}

impl Source {
    pub fn new(view: Option<vk::ImageView>, [width, height]: [u32; 2]) -> Self {
        let per_texel = Vec4::from([width, height, width, height].map(|side| side as f32)).recip();
        Self { view, size: Size::new(width.into(), height.into()), per_texel, number: None }
    }
}

/// Operations name the textures by a number from 1.
pub(crate) struct Sources {
    pub textures: Vec<Texture>,
    /// Whether an operation draws the canvas's own image, which is source [`Self::OWN`].
    pub draws_own: bool,
    own: vk::ImageView,
    numbers: HashMap<vk::ImageView, u32>,
    last: Source,
}

impl Sources {
    pub const OWN: u32 = 0;

    pub fn new(own: vk::ImageView) -> Self {
        let (textures, numbers, last) = Default::default();
        Self { textures, draws_own: false, own, numbers, last }
    }

    pub fn clear(&mut self) {
        self.textures.clear();
        self.numbers.clear();
        (self.draws_own, self.last) = (false, Source::default());
    }

    #[inline(always)]
    pub fn describe<P: ColorFormat>(&mut self, image: &Image2D<P>) -> &Source {
        let view = image.raw_view().ok();
        // Only an image with a number is kept alive, so that no other can take over its view's handle.
        if view.is_none() || view != self.last.view || self.last.number.is_none() {
            self.last = Source::new(view, image.size());
        }
        &self.last
    }

    /// For the image that was described last.
    #[inline(always)]
    pub fn number<P: ColorFormat>(&mut self, image: &Image2D<P>) -> u32 {
        self.last.number.unwrap_or_else(|| self.add(image))
    }

    fn add<P: ColorFormat>(&mut self, image: &Image2D<P>) -> u32 {
        let mut push = || {
            self.textures.push(image.into());
            self.textures.len() as u32
        };
        let number = match self.last.view {
            Some(view) if view == self.own => Self::OWN,
            Some(view) => *self.numbers.entry(view).or_insert_with(push),
            None => push(),
        };
        self.draws_own |= number == Self::OWN;
        *self.last.number.insert(number)
    }
}
