//! A scene's textures as the descriptor arrays that draws bind.
//!
//! Textures are numbered by the scene's table, and each [`BANK`] of them can share a draw. Number 0
//! stands for none, and is white.

use crate::format::Rgba8Srgb;
use crate::scene::{Scene, Space};
use crate::{Gpu, Image2D, ResourceArray, Result, Texture};

/// As many as every device lets one shader sample. The shaders know it too.
pub(super) const BANK: u32 = 16;

/// Some of the textures of one bank.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    pub bank: u32,
    /// A bit for each.
    pub members: u16,
}

impl Selection {
    pub fn is_untextured(self) -> bool {
        (self.bank, self.members) == (0, 1)
    }
}

#[derive(Default)]
struct Bank {
    /// The members that this frame's shared draws sample.
    wanted: u16,
    /// It holds only those, since another may be the target of the pass.
    array: Option<(u16, ResourceArray<Texture>)>,
    /// For draws with one texture, which are cheaper to bind and to shade.
    singles: [Option<ResourceArray<Texture>>; BANK as usize],
}

pub(super) struct Pictures {
    white: Texture,
    banks: Vec<Bank>,
    /// The scene's id and how many textures it had lost, while which their numbers stay the same.
    made_for: (u32, u64),
}

impl Pictures {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let white = Image2D::<Rgba8Srgb>::from_texels(gpu, [1, 1], &[[255; 4]])?.into();
        Ok(Self { white, banks: Vec::new(), made_for: (0, 0) })
    }

    /// Starts a frame whose draws have these selections.
    pub fn begin<S: Space>(&mut self, scene: &Scene<S>, draws: impl Iterator<Item = Selection>) {
        if std::mem::replace(&mut self.made_for, (scene.id, scene.textures.removals)) != self.made_for {
            self.banks.clear();
        }
        self.banks.resize_with(scene.textures.len().div_ceil(BANK as usize), Bank::default);
        self.banks.iter_mut().for_each(|bank| bank.wanted = 0);
        for Selection { bank, members } in draws.filter(|draw| !draw.members.is_power_of_two()) {
            self.banks[bank as usize].wanted |= members;
        }
    }

    /// The one texture of a selection, or else a whole bank with each of them in its place.
    #[inline]
    pub fn get<S: Space>(&mut self, scene: &Scene<S>, selection: Selection) -> &ResourceArray<Texture> {
        let Bank { wanted, array, singles } = &mut self.banks[selection.bank as usize];
        let texture = |member: u32| {
            scene
                .textures
                .get(selection.bank * BANK + member)
                .map_or(&self.white, |texture| &texture.0)
                .clone()
        };
        if selection.members.is_power_of_two() {
            let member = selection.members.trailing_zeros();
            return singles[member as usize].get_or_insert_with(|| vec![texture(member)].into());
        }
        let place = |member| if *wanted >> member & 1 == 1 { texture(member) } else { self.white.clone() };
        array.take_if(|(members, _)| members != wanted);
        &array.get_or_insert_with(|| (*wanted, (0..BANK).map(place).collect())).1
    }
}
