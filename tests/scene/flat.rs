//! 2D scenes.

use crate::common::with_gpu;
use crate::picture::*;
use vkrt::format::Rgba8Srgb;
use vkrt::glam::{Affine2, Vec2, Vec4};
use vkrt::scene::{Camera2D, Material, Mesh, Mesh2D, Node2D, Renderer, Scene2D};
use vkrt::{Image2D, Result};

/// A unit is a pixel, from the top left.
fn sheet(side: f32) -> Result<(Scene2D, Node2D)> {
    let mut scene = Scene2D::new();
    let camera = scene.add_camera(scene.root(), Camera2D::new([side; 2]))?;
    scene.set_pose(camera, shift(side / 2.0, side / 2.0))?;
    Ok((scene, camera))
}

fn shift(x: f32, y: f32) -> Affine2 {
    Affine2::from_translation(Vec2::new(x, y))
}

fn paint(scene: &mut Scene2D, parent: Node2D, mesh: &Mesh2D, color: Vec4, pose: Affine2) -> Result<Node2D> {
    let node = scene.add_mesh(parent, mesh)?;
    scene.set_material(node, &Material::unlit(color))?;
    scene.set_pose(node, pose)?;
    Ok(node)
}

#[test]
fn shapes_cover_their_pixels_with_y_down_in_either_winding() {
    with_gpu(|gpu| {
        let (mut scene, camera) = sheet(32.0)?;
        let root = scene.root();
        let mirrored = shift(6.0, 3.0) * Affine2::from_scale(Vec2::new(-2.0, 1.0));
        paint(&mut scene, root, &Mesh::rectangle([4.0, 2.0]), RED, mirrored)?;
        paint(&mut scene, root, &Mesh::circle(7.0), GREEN, shift(24.0, 8.0))?;
        let corner = [[0.0, 0.0], [4.0, 0.0], [4.0, 8.0], [12.0, 8.0], [12.0, 12.0], [0.0, 12.0]];
        paint(&mut scene, root, &Mesh::polygon(corner)?, BLUE, shift(0.0, 18.0))?;
        paint(&mut scene, root, &Mesh::polygon(corner.into_iter().rev())?, BLUE, shift(16.0, 18.0))?;
        draw(gpu, &mut scene, camera, [32, 32])?.expect_all(|x, y| match (x % 16, y) {
            (2..10, 2..4) if x < 16 => RED,
            (0..4, 18..30) | (4..12, 26..30) => BLUE,
            _ if Vec2::new(x as f32 - 23.5, y as f32 - 7.5).length() < 7.0 => GREEN,
            _ => BLACK,
        });
        Ok(())
    });
}

#[test]
fn nodes_blend_in_tree_order_and_neighbours_share_a_draw() {
    with_gpu(|gpu| {
        let (mut scene, camera) = sheet(1.0)?;
        let (root, square, disc) = (scene.root(), Mesh::rectangle([4.0; 2]), Mesh::circle(4.0));
        let red = paint(&mut scene, root, &square, RED.with_w(0.5), Affine2::IDENTITY)?;
        let blue = paint(&mut scene, root, &square, BLUE.with_w(0.5), Affine2::IDENTITY)?;
        let green = paint(&mut scene, red, &disc, GREEN.with_w(0.5), Affine2::IDENTITY)?;
        let mut renderer = Renderer::new(gpu);
        let mut expect = |scene: &mut Scene2D, [r, g, b]: [f32; 3], draws| {
            Picture::of(&renderer.render(scene, camera, [1, 1])?)?.expect(0, 0, Vec4::new(r, g, b, 1.0));
            assert_eq!(renderer.draw_count(), draws);
            Ok(())
        };
        expect(&mut scene, [0.125, 0.25, 0.5], 3)?;
        scene.reparent(red, root)?;
        expect(&mut scene, [0.25, 0.5, 0.125], 2)?;
        scene.set_mesh(green, &square)?;
        expect(&mut scene, [0.25, 0.5, 0.125], 1)?;
        scene.set_visible(blue, false)?;
        expect(&mut scene, [0.25, 0.5, 0.0], 1)?;
        scene.set_pose(green, shift(9.0, 0.0))?;
        expect(&mut scene, [0.5, 0.0, 0.0], 1)
    });
}

#[test]
fn a_sprite_shows_its_part_of_a_texture_over_a_3d_scene() {
    with_gpu(|gpu| {
        let (mut world, eye) = stage(2.0)?;
        put(&mut world, &card(2.0), &Material::unlit(grey(0.3)), at(0.0, 0.0, 99.0))?;
        let (mut scene, camera) = sheet(2.0)?;
        let sprite = scene.add_mesh(scene.root(), &Mesh::sprite([1.0, 2.0], [0.5, 0.0], [1.0, 1.0]))?;
        scene.set_material(sprite, &Material::unlit(WHITE).with_texture(quarters(gpu)?))?;
        scene.set_pose(sprite, shift(0.5, 1.0))?;
        assert_eq!(scene.world_pose(sprite)?, shift(0.5, 1.0));

        let (image, mut commands) = (Image2D::<Rgba8Srgb>::new(gpu, [2, 2])?, gpu.commands()?);
        let mut pass = Renderer::new(gpu).record(&mut commands, &mut world, eye, image.overwrite())?;
        Renderer::new(gpu).draw(&mut pass, &mut scene, camera)?;
        commands.submit()?;
        Picture::of(&image)?.expect_all(|x, y| if x == 0 { quarter(1, y) } else { grey(0.3) });
        Ok(())
    });
}
