//! A camera that circles a point.

use crate::scene::{Node, Scene, SceneError};
use crate::{Error, Result};
use glam::{Affine3A, Vec2, Vec3};
use std::ops::RangeInclusive;

const MOST_PITCH: f32 = 1.5;
const RADIANS_A_PIXEL: f32 = 0.01;
const DOLLY_A_NOTCH: f32 = 1.1;

/// Circles a camera round a target, with +Y up. A drag turns it and the wheel dollies it.
///
/// A [`Viewer`](super::Viewer) feeds its own from winit. With any other input, call [`drag`](Self::drag) or
/// [`dolly`](Self::dolly) and then [`apply`](Self::apply).
#[derive(Clone, Debug, PartialEq)]
pub struct Orbit {
    target: Vec3,
    /// Round the Y axis, from +Z towards +X.
    yaw: f32,
    pitch: f32,
    distance: f32,
    limits: RangeInclusive<f32>,
    /// The pose that the camera was last given or found in.
    known_pose: Option<Affine3A>,
}

impl Default for Orbit {
    /// On the +Z axis, 4 from the origin.
    fn default() -> Self {
        Self::new(Vec3::Z * 4.0, Vec3::ZERO)
    }
}

impl Orbit {
    /// Starts at `eye`, and dollies between 1.2 and 40 from `target`.
    pub fn new(eye: impl Into<Vec3>, target: impl Into<Vec3>) -> Self {
        let (target, limits) = (target.into(), 1.2..=40.0);
        let mut orbit = Self { target, yaw: 0.0, pitch: 0.0, distance: 1.0, limits, known_pose: None };
        orbit.move_to(eye.into());
        orbit
    }

    /// Sets how near and how far it dollies. From outside of them, it dollies only towards them.
    ///
    /// # Errors
    /// Unless they are finite, positive and in order.
    pub fn set_limits(&mut self, limits: RangeInclusive<f32>) -> Result<()> {
        if !(*limits.start() > 0.0 && !limits.is_empty() && limits.end().is_finite()) {
            let what = format!("the distances {limits:?}");
            return Err(Error::Invalid { what, rule: "they must be finite, positive and in order" });
        }
        self.limits = limits;
        Ok(())
    }

    /// How near and how far it dollies.
    pub fn limits(&self) -> RangeInclusive<f32> {
        self.limits.clone()
    }

    /// Circles another point, from where the camera is.
    pub fn set_target(&mut self, target: impl Into<Vec3>) {
        let eye = self.eye();
        self.target = target.into();
        self.move_to(eye);
    }

    fn move_to(&mut self, eye: Vec3) {
        let (back, distance) = (eye - self.target).normalize_and_length();
        if distance > 0.0 {
            let pitch = back.y.atan2(back.x.hypot(back.z)).clamp(-MOST_PITCH, MOST_PITCH);
            (self.yaw, self.pitch, self.distance) = (back.x.atan2(back.z), pitch, distance);
        }
    }

    /// The point that it circles.
    pub fn target(&self) -> Vec3 {
        self.target
    }

    /// Where the camera is.
    pub fn eye(&self) -> Vec3 {
        let ((sin_yaw, cos_yaw), (sin_pitch, cos_pitch)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        self.target + Vec3::new(sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch) * self.distance
    }

    /// Turns the scene with a pointer that moved right and down by so many logical pixels, at 0.01
    /// radians each, up to a pitch of 1.5 either way. It returns whether the camera moved.
    pub fn drag(&mut self, pixels: impl Into<Vec2>) -> bool {
        let (turn, before) = (pixels.into() * RADIANS_A_PIXEL, (self.yaw, self.pitch));
        if turn.is_finite() {
            self.yaw = (self.yaw - turn.x) % std::f32::consts::TAU;
            self.pitch = (self.pitch + turn.y).clamp(-MOST_PITCH, MOST_PITCH);
        }
        (self.yaw, self.pitch) != before
    }

    /// Comes 1.1 times nearer for each notch, or goes away for negative ones. It returns whether the
    /// camera moved.
    pub fn dolly(&mut self, notches: f32) -> bool {
        let before = self.distance;
        if !notches.is_nan() {
            let (nearest, furthest) = (self.limits.start().min(before), self.limits.end().max(before));
            self.distance = (before / DOLLY_A_NOTCH.powf(notches)).clamp(nearest, furthest);
        }
        self.distance != before
    }

    /// Puts the camera where the orbit is.
    ///
    /// # Errors
    /// If the node is not in this scene.
    pub fn apply(&mut self, scene: &mut Scene, camera: Node) -> Result<(), SceneError> {
        scene.look_at(camera, self.eye(), self.target)?;
        self.known_pose = Some(scene.world_pose(camera)?);
        Ok(())
    }

    /// Goes on from where the camera is, if something else has moved it. The target becomes the
    /// nearest point on its line of sight.
    ///
    /// # Errors
    /// If the node is not in this scene.
    pub fn follow(&mut self, scene: &Scene, camera: Node) -> Result<(), SceneError> {
        let pose = scene.world_pose(camera)?;
        if self.known_pose.replace(pose) != Some(pose) && pose.is_finite() {
            let (eye, ahead) =
                (Vec3::from(pose.translation), Vec3::from(-pose.z_axis).normalize_or(Vec3::NEG_Z));
            let along = (self.target - eye).dot(ahead);
            self.target = eye + ahead * if along > 0.0 { along } else { self.distance };
            self.move_to(eye);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drag_turns_it_and_stops_short_of_the_poles() {
        let mut orbit = Orbit::default();
        assert!(orbit.drag([-50.0 * std::f32::consts::PI, 0.0]));
        assert!(orbit.eye().abs_diff_eq(Vec3::X * 4.0, 1e-5));
        for (pixels, pitch) in [(1e3, 1.5), (-1e3, -1.5)] {
            assert!(orbit.drag([0.0, pixels]) && !orbit.drag([0.0, pixels]));
            assert_eq!(orbit.pitch, pitch);
        }
        assert!(!orbit.drag([f32::NAN, f32::INFINITY]));
    }

    #[test]
    fn it_dollies_by_a_tenth_within_its_limits() {
        let mut orbit = Orbit::default();
        let mut after = |notches| (orbit.dolly(notches), orbit.distance);
        assert_eq!(after(1.0), (true, 4.0 / 1.1));
        assert_eq!([after(99.0), after(1.0), after(f32::NAN)], [(true, 1.2), (false, 1.2), (false, 1.2)]);
        assert_eq!(after(f32::NEG_INFINITY), (true, 40.0));
        orbit.set_limits(1.0..=2.0).unwrap();
        assert!(!orbit.dolly(-1.0) && orbit.dolly(1.0));
        assert_eq!(orbit.distance, 40.0 / 1.1);
        for bad in [0.0..=1.0, 2.0..=1.0, 1.0..=f32::INFINITY, f32::NAN..=1.0] {
            assert!(orbit.set_limits(bad).is_err());
        }
    }

    #[test]
    fn it_goes_on_from_where_the_camera_was_put() -> Result<()> {
        let (mut scene, mut orbit) = (Scene::new(), Orbit::default());
        let camera = scene.add(scene.root())?;
        for (eye, target) in
            [([1.0, 2.0, 3.0], [0.0; 3]), ([5.0, 1.0, 9.0], [5.0, 1.0, 0.0]), ([0.0; 3], [-1.0, 0.0, 0.0])]
        {
            scene.look_at(camera, eye, target)?;
            let pose = scene.world_pose(camera)?;
            orbit.follow(&scene, camera)?;
            orbit.apply(&mut scene, camera)?;
            assert!(scene.world_pose(camera)?.abs_diff_eq(pose, 1e-5), "{eye:?}");
        }
        Ok(())
    }
}
