//! The examples that draw, against values from the CPU and against the README's pictures.

#![allow(dead_code, reason = "each example has a `main`")]

#[path = "../../examples/cube.rs"]
mod cube;
#[path = "../../examples/model.rs"]
mod model;
#[path = "../../examples/particles.rs"]
mod particles;
#[path = "../../examples/shadows.rs"]
mod shadows;

use crate::common::with_gpu;
use crate::gltf_file::File;
use crate::picture::{Picture, expect_reference};
use serde_json::json;
use vkrt::glam::{Quat, Vec3, camera};
use vkrt::scene::{Model, srgb};

/// The pixel of a 480 x 360 picture on which a point lands.
fn pixel(point: Vec3, eye: Vec3, target: Vec3, fov_y: f32) -> (u32, u32) {
    let seen = camera::rh::view::look_at_mat4(eye, target, Vec3::Y).transform_point3(point);
    let scale = 180.0 / (fov_y / 2.0).tan() / -seen.z;
    ((240.0 + seen.x * scale) as u32, (180.0 - seen.y * scale) as u32)
}

#[test]
fn the_cube_has_a_lit_checker_on_each_face_in_view() {
    with_gpu(|gpu| {
        let image = cube::draw(gpu)?;
        let (picture, turn) = (Picture::of(&image)?, Quat::from_rotation_y(-0.6));
        for (normal, up) in [(Vec3::Z, Vec3::Y), (Vec3::X, Vec3::Y), (Vec3::Y, Vec3::NEG_Z)] {
            let light = 0.25 + 0.75 * (turn * normal).dot(Vec3::new(1.0, 3.0, 2.0).normalize()).max(0.0);
            for (column, row) in (0..16).map(|square| (square % 4, square / 4)) {
                let point =
                    normal / 2.0 + (up.cross(normal) * (column as f32 - 1.5) - up * (row as f32 - 1.5)) / 4.0;
                let (x, y) = pixel(turn * point, Vec3::new(0.0, 1.4, 2.5), Vec3::ZERO, 40f32.to_radians());
                let checker = if (column + row) % 2 == 0 { 1.0 } else { 0.45 };
                picture.expect(x, y, ((normal * 0.45 + 0.45) * checker * light).extend(1.0));
            }
        }
        expect_reference(&image, "docs/images/cube.png", 12)
    });
}

#[test]
fn the_ball_shades_the_ground() {
    with_gpu(|gpu| {
        let image = shadows::draw(gpu)?;
        let (picture, towards_sun) = (Picture::of(&image)?, Vec3::new(-3.0, 4.0, 1.5).normalize());
        for (point, sunny) in [(Vec3::new(1.0, 0.0, -0.2), 0.0), (Vec3::new(-2.5, 0.0, 2.5), towards_sun.y)] {
            let (x, y) = pixel(point, Vec3::new(2.5, 5.5, 7.5), Vec3::Y * -0.2, 0.6);
            picture.expect(x, y, (srgb(0xd8d4c8) * (0.15 + 0.85 * sunny)).with_w(1.0));
        }
        expect_reference(&image, "docs/images/shadows.png", 24)
    });
}

#[test]
fn the_fountain_matches_its_picture() {
    with_gpu(|gpu| expect_reference(&particles::draw(gpu)?, "docs/images/particles.png", 24));
}

#[test]
fn a_model_is_framed_whatever_its_size_and_place() {
    with_gpu(|gpu| {
        for size in [0.001, 5000.0] {
            let mut file = File::square(json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]}}));
            file.json["nodes"][0] =
                json!({"mesh": 0, "scale": [size, size, size], "translation": [9.0 * size, 0, 0]});
            let picture = Picture::of(&model::draw(gpu, &Model::decode(gpu, &file.glb())?)?)?;
            let light = 0.25 + 0.75 * Vec3::new(1.0, 3.0, 2.0).normalize().z;
            picture.expect(480, 360, (Vec3::new(1.0, 0.5, 0.0) * light).extend(1.0));
            let mut border = (0..960).flat_map(|x| [(x, 0), (x, 719)]);
            assert!(border.all(|(x, y)| picture.shows(x, y, srgb(0x1a1e26))));
        }
        Ok(())
    });
}
