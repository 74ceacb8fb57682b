//! Targets, batching and culling.

use crate::assert_error;
use crate::common::{noise, with_gpu};
use crate::picture::*;
use vkrt::format::{Bgra8Srgb, Rgba8Srgb, Rgba16F};
use vkrt::glam::{Affine3A, Mat3, Vec3, Vec4};
use vkrt::scene::{Alpha, Light, Material, Mesh, Renderer, SceneError, Vertex};
use vkrt::{Buffer, Error, Image2D, kernel};

#[test]
fn nodes_that_share_a_mesh_are_one_draw_whatever_their_colours() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(16.0)?;
        let color = |x, y| Vec4::new(x as f32 / 16.0, y as f32 / 16.0, 0.5, 1.0);
        let meshes = [Mesh::cuboid([1.0; 3]), card(1.0)];
        for (x, y) in (0..256).map(|cell| (cell % 16, cell / 16)) {
            let pose = at(x as f32 - 7.5, 7.5 - y as f32, 0.0);
            put(&mut scene, &meshes[x as usize % 2], &Material::unlit(color(x, y)), pose)?;
        }
        let mut renderer = Renderer::new(gpu);
        Picture::of(&renderer.render(&mut scene, camera, [16, 16])?)?.expect_all(color);
        assert_eq!(renderer.draw_count(), 2);

        scene.replace_mesh(&meshes[0], &Mesh::new([], [])?);
        let odd = |x, y| if x % 2 == 1 { color(x, y) } else { BLACK };
        Picture::of(&renderer.render(&mut scene, camera, [16, 16])?)?.expect_all(odd);
        Ok(())
    });
}

#[test]
fn sixteen_textures_share_a_draw() {
    with_gpu(|gpu| {
        let color = |x, y| Vec4::new(x as f32 / 8.0, y as f32 / 8.0, 0.5, 1.0);
        for alpha in [Alpha::Opaque, Alpha::Blend] {
            let ((mut scene, camera), mesh) = (stage(8.0)?, card(1.0));
            let (mut renderer, mut nodes) = (Renderer::new(gpu), Vec::new());
            let textured = |color| -> vkrt::Result<Material> {
                let texture = Image2D::<Rgba8Srgb>::from_texels(gpu, [1, 1], &[encode(color)])?;
                Ok(Material::unlit(WHITE).with_alpha(alpha).with_texture(texture))
            };
            for (x, y) in (0..64).map(|cell| (cell % 8, cell / 8)) {
                // Having no texture takes one place.
                let plain = Material::unlit(color(x, y)).with_alpha(alpha);
                let material = if (x, y) == (0, 0) { plain } else { textured(color(x, y))? };
                nodes.push(put(&mut scene, &mesh, &material, at(x as f32 - 3.5, 3.5 - y as f32, 0.0))?);
            }
            Picture::of(&renderer.render(&mut scene, camera, [8, 8])?)?.expect_all(color);
            assert_eq!(renderer.draw_count(), 4);

            // The new texture gets the number of the old one.
            scene.set_material(nodes[9], None)?;
            scene.set_material(nodes[9], &textured(RED)?)?;
            let swapped = |x, y| if (x, y) == (1, 1) { RED } else { color(x, y) };
            Picture::of(&renderer.render(&mut scene, camera, [8, 8])?)?.expect_all(swapped);
        }
        Ok(())
    });
}

#[test]
fn draws_of_one_texture_and_of_several_can_alternate() {
    with_gpu(|gpu| {
        let ((mut scene, camera), meshes) = (stage(9.0)?, [card(1.0), card(1.0)]);
        let color = |texture: usize| Vec4::new(texture as f32 / 40.0, 0.5, 0.0, 1.0);
        let texture = |index| Image2D::<Rgba8Srgb>::from_texels(gpu, [1, 1], &[encode(color(index))]);
        let textures = (0..40).map(texture).collect::<vkrt::Result<Vec<_>>>()?;
        let picks: Vec<usize> = noise(7).take(81).map(|number| number as usize % 40).collect();
        for (cell, &pick) in picks.iter().enumerate() {
            let material = Material::unlit(WHITE).with_alpha(Alpha::Blend).with_texture(&textures[pick]);
            let pose = at((cell % 9) as f32 - 4.0, 4.0 - (cell / 9) as f32, 0.0);
            put(&mut scene, &meshes[cell % 3 / 2], &material, pose)?;
        }
        let mut renderer = Renderer::new(gpu);
        for _ in 0..2 {
            let picture = Picture::of(&renderer.render(&mut scene, camera, [9, 9])?)?;
            picture.expect_all(|x, y| color(picks[(y * 9 + x) as usize]));
            assert!((55..81).contains(&renderer.draw_count()), "{} draws", renderer.draw_count());
        }
        Ok(())
    });
}

#[test]
fn an_alpha_that_equals_the_cutoff_is_drawn() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(1.0)?;
        let material = Material::unlit(RED.with_w(0.3)).with_alpha(Alpha::Mask(0.3));
        put(&mut scene, &card(1.0), &material, Affine3A::IDENTITY)?;
        draw(gpu, &mut scene, camera, [1, 1])?.expect(0, 0, RED);
        Ok(())
    });
}

#[test]
fn the_texture_of_a_hidden_node_can_be_the_target() {
    with_gpu(|gpu| {
        let ((mut scene, camera), mesh) = (stage(2.0)?, card(1.0));
        let (screen, mut renderer) = (Image2D::<Rgba8Srgb>::new(gpu, [4, 4])?, Renderer::new(gpu));
        let mut add = |texture, x| {
            put(&mut scene, &mesh, &Material::unlit(WHITE).with_texture(texture), at(x, 0.5, x / 2.0))
        };
        let monitor = [add(quarters(gpu)?, -0.5)?, add(quarters(gpu)?, 0.5)?, add(screen.clone(), 0.0)?][2];
        renderer.render(&mut scene, camera, [4, 4])?;
        scene.set_visible(monitor, false)?;
        let mut commands = gpu.commands()?;
        renderer.record(&mut commands, &mut scene, camera, screen.overwrite())?;
        commands.submit()?;
        Picture::of(&screen)?.expect_all(|x, y| if y < 2 { quarter(x % 2, y) } else { BLACK });
        Ok(())
    });
}

#[test]
fn a_frame_that_threads_share_moves_culls_and_mirrors_every_node() {
    with_gpu(|gpu| {
        const SIDE: u32 = 160;
        let ((mut scene, camera), mut renderer) = (stage(SIDE as f32)?, Renderer::new(gpu));
        let meshes = [(); 5].map(|()| card(1.0));
        let color = |cell: u32| [RED, GREEN, BLUE, WHITE.with_w(0.5)][(cell % 7 % 4) as usize];
        let mut add = |cell| {
            put(&mut scene, &meshes[cell as usize % 5], &Material::unlit(color(cell)), at(0.0, 0.0, 0.0))
        };
        let nodes = (0..SIDE * SIDE).map(&mut add).collect::<vkrt::Result<Vec<_>>>()?;
        for shift in [0, 1, 1, 900, 3, 0] {
            // A few stay out of view throughout, and so unchanged.
            for (cell, &node) in (0..).zip(&nodes).filter(|(cell, _)| shift == 0 || cell % 11 != 0) {
                let [x, y] = [(cell + shift) % SIDE, (cell + shift) / SIDE].map(|at| at as f32 - 79.5);
                let mirror = Affine3A::from_scale(Vec3::new(
                    [1.0, -1.0][((cell + shift) % 13 / 12) as usize],
                    1.0,
                    1.0,
                ));
                scene.set_pose(node, at(x, -y, if cell % 11 == 0 { 500.0 } else { 0.0 }) * mirror)?;
            }
            Picture::of(&renderer.render(&mut scene, camera, [SIDE; 2])?)?.expect_all(|x, y| {
                let cell = (y * SIDE + x).checked_sub(shift).filter(|cell| cell % 11 != 0);
                cell.map(color).map_or(BLACK, |color| (color * color.w).with_w(1.0))
            });
        }
        Ok(())
    });
}

#[test]
fn only_what_is_out_of_view_is_culled() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(2.0)?;
        let node = put(&mut scene, &Mesh::cuboid([1.0; 3]), &Material::unlit(RED), Affine3A::IDENTITY)?;
        let mut renderer = Renderer::new(gpu);
        for (axis, edge) in [(Vec3::X, 1.0), (Vec3::Y, 1.0), (Vec3::Z, 100.0)] {
            for (distance, draws) in [(0.3, 1), (0.6, 0)] {
                for side in [axis, -axis] {
                    scene.set_pose(node, Affine3A::from_translation(side * (edge + distance)))?;
                    renderer.render(&mut scene, camera, [2, 2])?;
                    assert_eq!(renderer.draw_count(), draws, "{distance} beyond {side}");
                }
            }
        }
        // Sheared so that a corner reaches the view from far away.
        let shear = Mat3::from_cols(Vec3::X * 20.0, Vec3::new(20.0, 1.0, 0.0), Vec3::Z);
        scene.set_pose(node, Affine3A::from_mat3_translation(shear, Vec3::X * 16.0))?;
        Picture::of(&renderer.render(&mut scene, camera, [8, 8])?)?.expect(7, 5, RED);
        Ok(())
    });
}

#[test]
fn a_camera_that_moves_over_still_nodes_finds_them() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(160.0)?;
        scene.set_camera(camera, scene.camera(camera)?.with_screen([160.0, 1.0]))?;
        let (mesh, mut renderer) = (card(1.0), Renderer::new(gpu));
        let color = |cell: u32| [RED, GREEN, BLUE][cell as usize % 3];
        let mut add =
            |cell| put(&mut scene, &mesh, &Material::unlit(color(cell)), at(cell as f32 + 0.5, 0.0, 0.0));
        let cells = (0..1000).map(&mut add).collect::<vkrt::Result<Vec<_>>>()?;
        for (step, left) in [0, 1, 2, 70, 500, 501, 0, 840, 839, 3, 2].into_iter().enumerate() {
            scene.set_pose(camera, at(left as f32 + 80.0, 0.0, 100.0))?;
            // Two nodes trade places while neither is in view.
            if step == 5 {
                scene.set_pose(cells[900], at(99.5, 0.0, 0.0))?;
                scene.set_pose(cells[99], at(900.5, 0.0, 0.0))?;
            }
            Picture::of(&renderer.render(&mut scene, camera, [160, 1])?)?.expect_all(|x, _| color(left + x));
        }
        Ok(())
    });
}

#[test]
fn a_mesh_can_have_more_vertices_than_16_bits_count() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(1.0)?;
        let square = card(1.0);
        let vertices = [&vec![Vertex::default(); 65_534], square.vertices()].concat();
        let mesh =
            Mesh::new(vertices, square.indices().iter().map(|index| index + 65_534).collect::<Vec<_>>())?;
        scene.add_mesh(scene.root(), &mesh)?;
        draw(gpu, &mut scene, camera, [4, 4])?.expect_all(|_, _| WHITE);
        Ok(())
    });
}

#[test]
fn multisampling_averages_in_linear_light_and_any_target_gets_the_same_pixels() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(3.0)?;
        put(&mut scene, &card(9.0), &Material::unlit(Vec4::new(1.0, 0.5, 0.0, 1.0)), at(4.5, 0.0, 0.0))?;
        let mut renderer = Renderer::new(gpu).with_samples(4);
        let own = Picture::of(&renderer.render(&mut scene, camera, [3, 3])?)?;
        own.expect_all(|x, _| Vec4::new(0.5 * x as f32, 0.25 * x as f32, 0.0, 1.0));

        let (bgra, float) = (Image2D::<Bgra8Srgb>::new(gpu, [3, 3])?, Image2D::<Rgba16F>::new(gpu, [3, 3])?);
        let mut commands = gpu.commands()?;
        renderer.record(&mut commands, &mut scene, camera, bgra.overwrite())?;
        renderer.record(&mut commands, &mut scene, camera, float.overwrite())?;
        commands.submit()?;
        assert_eq!(
            bgra.to_vec()?.into_iter().map(|[b, g, r, a]| [r, g, b, a]).collect::<Vec<_>>(),
            own.pixels
        );
        assert_eq!(float.to_vec()?[1].map(f32::from), [0.5, 0.25, 0.0, 1.0]);
        Ok(())
    });
}

#[test]
fn commands_keep_the_scene_as_it_was_recorded() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(1.0)?;
        let node = scene.add_mesh(scene.root(), &card(1.0))?;
        let (mut renderer, mut commands, mut images) = (Renderer::new(gpu), gpu.commands()?, Vec::new());
        for color in [RED, GREEN, BLUE] {
            scene.set_material(node, &Material::unlit(color))?;
            let image = Image2D::<Rgba8Srgb>::new(gpu, [1, 1])?;
            renderer.record(&mut commands, &mut scene, camera, image.overwrite())?;
            images.push((image, color));
        }
        let recording = commands.finish()?;
        // A frame that is never submitted must not lose the edit.
        scene.set_material(node, &Material::unlit(WHITE))?;
        renderer.record(&mut gpu.commands()?, &mut scene, camera, images[0].0.overwrite())?;
        Picture::of(&renderer.render(&mut scene, camera, [1, 1])?)?.expect(0, 0, WHITE);
        drop((scene, renderer));
        recording.submit()?;
        images
            .iter()
            .try_for_each(|(image, color)| Picture::of(image).map(|picture| picture.expect(0, 0, *color)))
    });
}

#[test]
fn one_renderer_draws_scenes_in_turn_and_goes_on_after_errors() {
    with_gpu(|gpu| {
        let mut renderer = Renderer::new(gpu);
        let mut scenes = [(stage(1.0)?, RED, 200), (stage(1.0)?, GREEN, 1)];
        for ((scene, _), color, count) in &mut scenes {
            (0..*count).try_for_each(|_| {
                put(scene, &card(1.0), &Material::unlit(*color), at(0.0, 0.0, 0.0)).map(drop)
            })?;
        }
        for turn in 0..4 {
            let foreign = scenes[(turn + 1) % 2].0.1;
            let ((scene, camera), color, _) = &mut scenes[turn % 2];
            assert_error!(renderer.render(scene, foreign, [1, 1]), Error::Scene(SceneError::ForeignNode));
            assert_error!(renderer.render(scene, scene.root(), [1, 1]), Error::Scene(SceneError::NotACamera));
            assert!(renderer.render(scene, *camera, [0, 1]).is_err());
            assert!(Renderer::new(gpu).with_samples(3).render(scene, *camera, [1, 1]).is_err());
            Picture::of(&renderer.render(scene, *camera, [1, 1])?)?.expect(0, 0, *color);
        }
        Ok(())
    });
}

#[kernel(glsl = r#"#version 450
    layout(local_size_x = 1) in;
    layout(binding = 0) uniform sampler2D picture;
    layout(binding = 1) buffer Out { vec4 first[]; };
    void main() { first[0] = texelFetch(picture, ivec2(0), 0); }"#)]
struct First {
    picture: Image2D<Rgba8Srgb>,
    first: Buffer<Vec4>,
}

#[test]
fn a_kernel_reads_the_image_in_linear_light() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(1.0)?;
        put(&mut scene, &card(1.0), &Material::unlit(grey(0.2)), Affine3A::IDENTITY)?;
        let picture = Renderer::new(gpu).render(&mut scene, camera, [2, 2])?;
        let kernel = First { picture, first: Buffer::zeroed(gpu, 1)? };
        gpu.run(&kernel, 1)?;
        assert!(kernel.first.to_vec()?[0].abs_diff_eq(grey(0.2), 0.005));
        Ok(())
    });
}

#[test]
fn a_chain_100_000_deep_is_drawn() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(2.0)?;
        let top = scene.add(scene.root())?;
        let tip = (0..100_000).try_fold(top, |above, _| scene.add(above))?;
        scene.set_mesh(tip, &card(1.0))?;
        scene.set_material(top, &Material::unlit(RED))?;
        scene.set_pose(top, at(0.5, -0.5, 0.0))?;
        draw(gpu, &mut scene, camera, [2, 2])?.expect_all(|x, y| if (x, y) == (1, 1) { RED } else { BLACK });
        Ok(())
    });
}

#[test]
fn a_steady_frame_allocates_nothing() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(4.0)?;
        let _subscription = scene.subscribe(|| {});
        scene.add_light(scene.root(), Light::point(1.0))?;
        let materials = [Material::lit(RED), Material::unlit(BLUE.with_w(0.5)).with_texture(quarters(gpu)?)];
        let (mesh, mut renderer) = (Mesh::cuboid([1.0; 3]), Renderer::new(gpu).with_samples(4));
        let mut add = |index: usize| put(&mut scene, &mesh, &materials[index % 2], Affine3A::IDENTITY);
        let nodes = (0..100).map(&mut add).collect::<vkrt::Result<Vec<_>>>()?;
        let mut frames = |count: usize| -> vkrt::Result<u64> {
            for frame in 0..count {
                scene.set_pose(scene.root(), Affine3A::from_rotation_z(frame as f32))?;
                scene.set_pose(camera, at((frame % 2) as f32, 0.0, 100.0))?;
                for (index, &node) in nodes.iter().enumerate() {
                    scene.set_pose(node, at(((index + frame) % 10) as f32, 0.0, index as f32 / 10.0))?;
                }
                renderer.render(&mut scene, camera, [4, 4])?;
                gpu.wait()?;
            }
            Ok(crate::heap::allocations())
        };
        assert_eq!(frames(10)?, frames(30)?);
        Ok(())
    });
}

#[test]
fn instances_can_lie_past_the_128_mib_that_one_binding_reaches() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(2.0)?;
        // With the room that they are given to grow, these end two instances short of that.
        let (crowd, filler) = (scene.add(scene.root())?, card(1.0));
        scene.set_visible(crowd, false)?;
        (0..1_677_720).try_for_each(|_| scene.add_mesh(crowd, &filler).map(drop))?;
        let mesh = card(1.0);
        for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            put(&mut scene, &mesh, &Material::unlit(quarter(x, y)), at(x as f32 - 0.5, 0.5 - y as f32, 0.0))?;
        }
        let mut renderer = Renderer::new(gpu);
        Picture::of(&renderer.render(&mut scene, camera, [2, 2])?)?.expect_all(quarter);
        assert_eq!(renderer.draw_count(), 2);
        Ok(())
    });
}
