//! The images that a frame draws.

use foldhash::HashMap;

use crate::ash::vk;
use crate::format::ColorFormat;
use crate::{Image2D, Texture};

/// Operations name the textures by a number from 1.
pub(crate) struct Sources {
    pub textures: Vec<Texture>,
    /// Whether an operation draws the canvas's own image, which is source [`Self::OWN`].
    pub draws_own: bool,
    own: vk::ImageView,
    numbers: HashMap<vk::ImageView, u32>,
    last: (Option<vk::ImageView>, u32),
}

impl Sources {
    pub const OWN: u32 = 0;

    pub fn new(own: vk::ImageView) -> Self {
        Self {
            textures: Vec::new(),
            draws_own: false,
            own,
            numbers: HashMap::default(),
            last: (None, Self::OWN),
        }
    }

    pub fn clear(&mut self) {
        self.textures.clear();
        self.numbers.clear();
        (self.draws_own, self.last) = (false, (None, Self::OWN));
    }

    #[inline(always)]
    pub fn number<P: ColorFormat>(&mut self, image: &Image2D<P>) -> u32 {
        match image.raw_view().ok() {
            Some(view) if Some(view) == self.last.0 => self.last.1,
            view => self.look_up(view, image),
        }
    }

    fn look_up<P: ColorFormat>(&mut self, view: Option<vk::ImageView>, image: &Image2D<P>) -> u32 {
        let mut add = || {
            self.textures.push(image.into());
            self.textures.len() as u32
        };
        let number = match view {
            Some(view) if view == self.own => Self::OWN,
            Some(view) => *self.numbers.entry(view).or_insert_with(add),
            // Without memory for a view, the draw call fails in turn and says so.
            None => add(),
        };
        self.draws_own |= number == Self::OWN;
        self.last = (view, number);
        number
    }
}
