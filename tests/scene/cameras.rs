//! Projections, views and letterboxing.

use crate::common::with_gpu;
use crate::picture::{BLUE, RED, at, card, draw, put, stage};
use vkrt::Result;
use vkrt::glam::{Affine3A, Mat4, Vec2, Vec3};
use vkrt::scene::{Camera, Camera2D, Material, Scene, SceneError};

fn rows(rows: [[f32; 4]; 4]) -> Mat4 {
    Mat4::from_cols_array_2d(&rows).transpose()
}

#[test]
fn projections_have_their_stated_rows() {
    let flat = Camera { near: 1.0, far: 5.0, ..Camera::orthographic().with_screen([4.0, 8.0]) };
    assert_eq!(
        flat.projection(),
        rows([[0.5, 0.0, 0.0, 0.0], [0.0, -0.25, 0.0, 0.0], [0.0, 0.0, -0.25, -0.25], [0.0, 0.0, 0.0, 1.0]])
    );
    assert_eq!(
        Camera { focal_length: Some(3.0), near: 2.0, far: 10.0, ..flat }.projection(),
        rows([[1.5, 0.0, 0.0, 0.0], [0.0, -0.75, 0.0, 0.0], [0.0, 0.0, -1.25, -2.5], [0.0, 0.0, -1.0, 0.0]])
    );
    assert_eq!(
        Camera2D::new([4.0, 8.0]).projection().project_point3(Vec3::new(2.0, 2.0, 9.0)),
        Vec3::new(1.0, 0.5, 0.5)
    );
    assert_eq!(
        [Camera::perspective().screen, Camera::orthographic().screen, Camera2D::default().screen],
        [Vec2::splat(2.0); 3]
    );
}

#[test]
fn setting_an_angle_moves_the_focal_length_and_keeps_the_screen() {
    let camera = Camera::perspective().with_screen([4.0, 3.0]).with_fov_x(90f32.to_radians());
    assert_eq!(camera.screen, Vec2::new(4.0, 3.0));
    assert!((camera.focal_length.unwrap() - 2.0).abs() < 1e-6);
    assert!((camera.fov().unwrap().y - 2.0 * 0.75f32.atan()).abs() < 1e-6);
    assert!((camera.with_fov_y(0.5).fov().unwrap().y - 0.5).abs() < 1e-6);
    assert_eq!(Camera::orthographic().fov(), None);
}

#[test]
fn the_view_inverts_the_world_pose_that_look_at_sets() -> Result<()> {
    let mut scene = Scene::new();
    let rig = scene.add(scene.root())?;
    scene.set_pose(
        rig,
        at(5.0, 0.0, 0.0) * Affine3A::from_rotation_x(1.0) * Affine3A::from_scale(Vec3::splat(3.0)),
    )?;
    let camera = scene.add_camera(rig, Camera::perspective())?;
    let target = Vec3::new(1.0, 2.0, 3.0);
    for offset in [Vec3::new(3.0, 0.0, 4.0), Vec3::Y * 5.0, Vec3::Y * -5.0] {
        scene.look_at(camera, target + offset, target)?;
        let view = scene.view(camera, [8, 8])?;
        assert!(view.eye.abs_diff_eq(target + offset, 1e-5));
        assert!(view.view.transform_point3(target).abs_diff_eq(Vec3::Z * -5.0, 1e-5));
        assert!((view.view * scene.world_pose(camera)?).abs_diff_eq(Mat4::IDENTITY, 1e-5));
        assert!(
            (view.view.determinant() - 1.0).abs() < 1e-5 && view.view.transform_vector3(Vec3::Y).y > -1e-5
        );
    }
    assert_eq!(scene.look_at(camera, target, target), Err(SceneError::NoDirection { eye: target, target }));
    scene.set_pose(rig, Affine3A::ZERO)?;
    assert_eq!(scene.view(camera, [8, 8]), Err(SceneError::SingularPose));
    Ok(())
}

#[test]
fn cameras_that_cannot_project_are_refused_by_name() {
    let (mut scene, good): (Scene, _) = (Scene::new(), Camera::perspective());
    for (camera, name) in [
        (Camera { near: 0.0, ..good }, "near"),
        (Camera { far: 0.05, ..good }, "far"),
        (Camera { far: f32::INFINITY, ..good }, "far"),
        (good.with_screen([0.0, 1.0]), "width"),
        (good.with_screen([1.0, f32::NAN]), "height"),
        (good.with_fov_y(40.0), "radians"),
        (good.with_fov_y(0.0), "focal"),
    ] {
        let message = scene.add_camera(scene.root(), camera).unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
    assert_eq!(scene.node_count(), 1);
    assert!(scene.add_camera(scene.root(), Camera { near: -5.0, ..Camera::orthographic() }).is_ok());
}

#[test]
fn the_picture_is_letterboxed_unless_the_camera_follows_the_aspect() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(2.0)?;
        scene.set_background(BLUE);
        put(&mut scene, &card(3.0), &Material::unlit(RED), Affine3A::IDENTITY)?;
        let band = |range: std::ops::Range<u32>, at| if range.contains(&at) { RED } else { BLUE };
        draw(gpu, &mut scene, camera, [20, 8])?.expect_all(|x, _| band(6..14, x));
        draw(gpu, &mut scene, camera, [5, 11])?.expect_all(|_, y| band(3..8, y));
        draw(gpu, &mut scene, camera, [1, 1])?.expect(0, 0, RED);
        scene.set_camera(camera, scene.camera(camera)?.following_aspect())?;
        draw(gpu, &mut scene, camera, [20, 8])?.expect_all(|x, _| band(4..16, x));
        Ok(())
    });
}

#[test]
fn perspective_shrinks_with_distance_with_y_up() {
    with_gpu(|gpu| {
        let mut scene = Scene::new();
        let camera = scene.add_camera(scene.root(), Camera::perspective())?;
        scene.set_background(BLUE);
        // At twice the focal length, x and y from 0 to 1 land on 0 to 0.5.
        put(&mut scene, &card(1.0), &Material::unlit(RED), at(0.5, 0.5, -4.0))?;
        let inside = |x, y| (8..12).contains(&x) && (4..8).contains(&y);
        draw(gpu, &mut scene, camera, [16, 16])?.expect_all(|x, y| if inside(x, y) { RED } else { BLUE });
        Ok(())
    });
}
