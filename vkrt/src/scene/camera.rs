//! Projections in three and in two dimensions.

use super::SceneError;
use glam::{Mat4, Vec2, Vec4};

/// A 3D projection. The node that holds it looks down its -Z axis, with +Y up.
///
/// ```
/// # use vkrt::scene::Camera;
/// let camera = Camera::perspective().with_screen([4.0, 3.0]).with_fov_y(40f32.to_radians());
/// let filling = Camera { far: 50.0, ..camera.following_aspect() };
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The width and height of the screen, in the node's units. Their ratio is the picture's.
    pub screen: Vec2,
    /// The distance from the eye to the screen; `None` for an orthographic camera.
    pub focal_length: Option<f32>,
    /// The distance to the plane at depth 0. With a focal length it must be positive.
    pub near: f32,
    /// The distance to the plane at depth 1.
    pub far: f32,
    /// Whether the screen's width follows the target's aspect. Otherwise the picture is letterboxed.
    pub follows_aspect: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self::perspective()
    }
}

impl Camera {
    /// A 2 x 2 screen at a focal length of 2 (53 degrees), seeing from 0.1 to 1,000.
    pub const fn perspective() -> Self {
        Self { focal_length: Some(2.0), ..Self::orthographic() }
    }

    /// A 2 x 2 screen, seeing from 0.1 to 1,000.
    pub const fn orthographic() -> Self {
        Self { screen: Vec2::splat(2.0), focal_length: None, near: 0.1, far: 1000.0, follows_aspect: false }
    }

    /// Sets the screen's size and keeps the focal length, so the angles change.
    #[must_use]
    pub fn with_screen(self, size: impl Into<Vec2>) -> Self {
        Self { screen: size.into(), ..self }
    }

    /// Moves the focal length so that the screen's width spans this angle.
    #[must_use]
    pub fn with_fov_x(self, radians: f32) -> Self {
        self.spanning(self.screen.x, radians)
    }

    /// Moves the focal length so that the screen's height spans this angle.
    #[must_use]
    pub fn with_fov_y(self, radians: f32) -> Self {
        self.spanning(self.screen.y, radians)
    }

    fn spanning(self, side: f32, radians: f32) -> Self {
        // The tangent repeats, so an angle given in degrees could pass for a valid one.
        let valid = (0.0..std::f32::consts::PI).contains(&radians);
        let focal_length = if valid { side / (2.0 * (radians / 2.0).tan()) } else { f32::NAN };
        Self { focal_length: Some(focal_length), ..self }
    }

    /// Fills any target, by keeping the screen's height and changing its width.
    #[must_use]
    pub const fn following_aspect(self) -> Self {
        Self { follows_aspect: true, ..self }
    }

    /// The horizontal and vertical angles of view in radians; `None` for an orthographic camera.
    pub fn fov(&self) -> Option<Vec2> {
        self.focal_length.map(|d| self.screen.map(|side| 2.0 * (side / (2.0 * d)).atan()))
    }

    /// From the node's space to Vulkan's clip space: Y down, and depth from 0 to 1.
    pub fn projection(&self) -> Mat4 {
        let Self { near, far, .. } = *self;
        let (d, k, w) = match self.focal_length {
            Some(d) => (d, far / (near - far), Vec4::NEG_Z),
            None => (1.0, 1.0 / (near - far), Vec4::W),
        };
        let scale = 2.0 * d / self.screen;
        Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * -scale.y, Vec4::new(0.0, 0.0, k, k * near), w)
            .transpose()
    }
}

/// A 2D projection: a rectangle centred on the node that holds it, with Y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera2D {
    /// The rectangle's width and height, in the node's units.
    pub screen: Vec2,
    /// Whether the screen's width follows the target's aspect. Otherwise the picture is letterboxed.
    pub follows_aspect: bool,
}

impl Default for Camera2D {
    fn default() -> Self {
        Self::new([2.0, 2.0])
    }
}

impl Camera2D {
    /// Shows a rectangle of this size.
    pub fn new(screen: impl Into<Vec2>) -> Self {
        Self { screen: screen.into(), follows_aspect: false }
    }

    /// Fills any target, by keeping the screen's height and changing its width.
    #[must_use]
    pub const fn following_aspect(self) -> Self {
        Self { follows_aspect: true, ..self }
    }

    /// From the node's space to Vulkan's clip space, at a depth of 0.5.
    pub fn projection(&self) -> Mat4 {
        let scale = 2.0 / self.screen;
        Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, Vec4::ZERO, Vec4::new(0.0, 0.0, 0.5, 1.0))
    }
}

/// What a scene needs of either camera.
pub(super) trait Lens: Copy + Send + Sync {
    fn check(&self) -> Result<(), SceneError>;
    /// The screen as it is shown in a target of this aspect, and its projection.
    fn fit(&self, aspect: f32) -> (Vec2, Mat4);
}

fn require(name: &'static str, value: f32, above: f32) -> Result<(), SceneError> {
    if value.is_finite() && value > above { Ok(()) } else { Err(SceneError::Camera { name, value, above }) }
}

fn check_screen(screen: Vec2) -> Result<(), SceneError> {
    require("screen width", screen.x, 0.0)?;
    require("screen height", screen.y, 0.0)
}

fn fit_screen(screen: Vec2, follows_aspect: bool, aspect: f32) -> Vec2 {
    if follows_aspect { screen.with_x(screen.y * aspect) } else { screen }
}

impl Lens for Camera {
    fn check(&self) -> Result<(), SceneError> {
        check_screen(self.screen)?;
        if let Some(d) = self.focal_length {
            require("focal length (which an angle between 0 and pi radians can set)", d, 0.0)?;
        }
        require("near plane", self.near, self.focal_length.map_or(f32::NEG_INFINITY, |_| 0.0))?;
        require("far plane", self.far, self.near)
    }

    fn fit(&self, aspect: f32) -> (Vec2, Mat4) {
        let screen = fit_screen(self.screen, self.follows_aspect, aspect);
        (screen, Self { screen, ..*self }.projection())
    }
}

impl Lens for Camera2D {
    fn check(&self) -> Result<(), SceneError> {
        check_screen(self.screen)
    }

    fn fit(&self, aspect: f32) -> (Vec2, Mat4) {
        let screen = fit_screen(self.screen, self.follows_aspect, aspect);
        (screen, Self::new(screen).projection())
    }
}
