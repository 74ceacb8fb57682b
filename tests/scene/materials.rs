//! What built-in and custom materials draw.

use crate::common::with_gpu;
use crate::picture::*;
use vkrt::format::{Rgba8Srgb, Rgba32F};
use vkrt::glam::{Affine3A, Mat4, Vec3, Vec4};
use vkrt::scene::{Alpha, Camera, Instance, Light, Material, Mesh, Poses, Renderer, Scene, Vertex, srgb};
use vkrt::{Filter, Image2D, Sampler, SamplerDesc, raster};

const HERE: Affine3A = Affine3A::IDENTITY;

fn scale(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_scale(Vec3::new(x, y, z))
}

#[test]
fn colours_and_textures_are_right_in_srgb() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(2.0)?;
        let node = put(&mut scene, &card(2.0), &Material::unlit(srgb(0x80c010)), HERE)?;
        assert_eq!(draw(gpu, &mut scene, camera, [1, 1])?.at(0, 0), [0x80, 0xc0, 0x10, 0xff]);

        scene.set_material(node, &Material::unlit(grey(0.5)).with_texture(quarters(gpu)?))?;
        draw(gpu, &mut scene, camera, [2, 2])?.expect_all(|x, y| quarter(x, y) * grey(0.5));
        let nearest = Sampler::new(gpu, &SamplerDesc::filtered(Filter::Nearest))?;
        scene.set_material(node, &Material::unlit(WHITE).with_texture(quarters(gpu)?.with(&nearest)))?;
        draw(gpu, &mut scene, camera, [8, 8])?.expect_all(|x, y| quarter(x / 4, y / 4));
        let linear = Image2D::<Rgba32F>::from_texels(gpu, [1, 1], &[[0.2, 0.4, 0.6, 0.0]])?;
        scene.set_material(node, &Material::unlit(WHITE).with_texture(linear))?;
        draw(gpu, &mut scene, camera, [1, 1])?.expect(0, 0, Vec4::new(0.2, 0.4, 0.6, 1.0));
        Ok(())
    });
}

#[test]
fn a_multisampled_edge_reads_no_texels_from_beyond_it() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(1.0)?;
        let desc = SamplerDesc { wrap: [vkrt::Wrap::Repeat; 3], ..SamplerDesc::filtered(Filter::Nearest) };
        let material = Material::unlit(WHITE).with_texture(quarters(gpu)?.with(&Sampler::new(gpu, &desc)?));
        // Its left edge covers one sample of the pixel, and not the centre.
        put(&mut scene, &card(8.0), &material, at(4.25, -2.0, 0.0))?;
        let image = Renderer::new(gpu).with_samples(4).render(&mut scene, camera, [1, 1])?;
        Picture::of(&image)?.expect(0, 0, RED * grey(0.25));
        Ok(())
    });
}

#[test]
fn lights_add_up_as_on_the_cpu() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(8.0)?;
        let albedo = Vec4::new(1.0, 0.5, 0.25, 1.0);
        put(&mut scene, &card(8.0), &Material::lit(albedo), HERE)?;
        let rig = scene.add(scene.root())?;
        scene.set_pose(rig, at(1.0, 2.0, 2.0) * Affine3A::from_rotation_y(1.0))?;
        scene.add_light(rig, Light::ambient(0.05))?;
        scene.add_light(rig, Light::directional([0.0, 0.0, -7.0], 0.2))?;
        scene.add_light(rig, Light::directional([0.0, 0.0, 1.0], 9.0))?;
        for _ in 0..20 {
            scene.add_light(rig, Light::Point { color: Vec3::new(0.1, 0.05, 0.15) })?;
        }
        let off = scene.add_light(rig, Light::ambient(1.0))?;
        scene.set_visible(off, false)?;
        draw(gpu, &mut scene, camera, [8, 8])?.expect_all(|x, y| {
            let towards = Vec3::new(1.0, 2.0, 2.0) - Vec3::new(x as f32 - 3.5, 3.5 - y as f32, 0.0);
            let point = Vec3::new(2.0, 1.0, 3.0) * towards.normalize().z / towards.length_squared();
            albedo * (point + 0.05 + 0.2 * 1f32.cos()).extend(1.0)
        });
        Ok(())
    });
}

#[test]
fn normals_and_faces_survive_scaling_and_mirroring() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(0.1)?;
        let towards = Vec3::new(0.6, 0.0, 0.8);
        scene.add_light(scene.root(), Light::directional(-towards, 1.0))?;
        let node = put(&mut scene, &card(1e9), &Material::lit(WHITE), HERE)?;
        let mut renderer = Renderer::new(gpu);
        for (x, y, z) in
            [(1.0, 1.0, 1.0), (4.0, 1.0, 0.5), (-1.0, 1.0, 1.0), (-2.0, -1.0, 1.0), (2.0, -3.0, 1.0)]
        {
            scene
                .set_pose(node, scale(x, y, z) * Affine3A::from_rotation_y(0.5) * scale(1e-9, 1e-9, 1e-9))?;
            let normal = Vec3::new(0.5f32.sin() / x, 0.0, 0.5f32.cos() / z).normalize();
            Picture::of(&renderer.render(&mut scene, camera, [1, 1])?)?.expect(
                0,
                0,
                grey(normal.dot(towards)),
            );
        }

        scene.set_mesh(node, &card(1.0))?;
        scene.set_background(BLUE);
        let turned = Affine3A::from_rotation_y(std::f32::consts::PI);
        for (pose, eye, material, color) in [
            (turned, HERE, Material::lit(WHITE), BLUE),
            (scale(1.0, 1.0, -1.0), HERE, Material::lit(WHITE), BLUE),
            (turned, HERE, Material::lit(WHITE).double_sided(), grey(0.8)),
            (scale(1.0, 1.0, -1.0), HERE, Material::lit(WHITE).double_sided(), grey(0.8)),
            (HERE, scale(-1.0, 1.0, 1.0), Material::lit(WHITE), grey(0.8)),
            (scale(1.0, 1.0, 0.0), HERE, Material::lit(WHITE), grey(0.8)),
        ] {
            scene.set_pose(node, pose)?;
            scene.set_pose(camera, at(0.0, 0.0, 100.0) * eye)?;
            scene.set_material(node, &material)?;
            Picture::of(&renderer.render(&mut scene, camera, [1, 1])?)?.expect(0, 0, color);
        }
        Ok(())
    });
}

#[test]
fn transparency_is_drawn_from_back_to_front() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(1.0)?;
        for (color, z) in
            [(RED.with_w(0.5), 2.0), (GREEN.with_w(0.5), -1.0), (BLUE.with_w(0.5), 1.0), (WHITE, 0.0)]
        {
            put(&mut scene, &card(1.0), &Material::unlit(color).double_sided(), at(0.0, 0.0, z))?;
        }
        let mut renderer = Renderer::new(gpu);
        Picture::of(&renderer.render(&mut scene, camera, [1, 1])?)?.expect(
            0,
            0,
            Vec4::new(0.75, 0.25, 0.5, 1.0),
        );
        scene.look_at(camera, [0.0, 0.0, -100.0], [0.0; 3])?;
        Picture::of(&renderer.render(&mut scene, camera, [1, 1])?)?.expect(
            0,
            0,
            Vec4::new(0.5, 1.0, 0.5, 1.0),
        );
        Ok(())
    });
}

#[test]
fn a_textures_alpha_is_ignored_masked_or_blended() {
    with_gpu(|gpu| {
        let (mut scene, camera) = stage(2.0)?;
        let texture = Image2D::<Rgba8Srgb>::from_texels(gpu, [2, 1], &[[255, 0, 0, 51], [255, 0, 0, 204]])?;
        let node = scene.add_mesh(scene.root(), &card(2.0))?;
        put(&mut scene, &card(2.0), &Material::unlit(BLUE), at(0.0, 0.0, -1.0))?;
        for (alpha, coverage) in
            [(Alpha::Opaque, [1.0; 2]), (Alpha::Mask(0.5), [0.0, 1.0]), (Alpha::Blend, [0.2, 0.8])]
        {
            scene.set_material(node, &Material::unlit(WHITE).with_texture(&texture).with_alpha(alpha))?;
            draw(gpu, &mut scene, camera, [2, 2])?.expect_all(|x, _| BLUE.lerp(RED, coverage[x as usize]));
        }
        Ok(())
    });
}

#[raster(vertex = Vertex, vert = r#"#version 450
    layout(push_constant) uniform Push { mat4 ProjViewPose; mat4 Pose; };
    layout(location = 0) in vec3 aPos;
    layout(location = 1) in vec3 aNor;
    layout(location = 2) in vec2 aTex;
    layout(location = 0) out vec4 shade;
    void main() {
        gl_Position = ProjViewPose * vec4(aPos, 1);
        shade = vec4(Pose[3].z * aNor.z, aTex, 1);
    }"#, frag = r#"#version 450
    layout(location = 0) in vec4 shade;
    layout(location = 0) out vec4 color;
    void main() { color = shade; }"#)]
struct Pushed {
    #[push]
    push: Poses,
}

#[raster(vertex = Vertex, instance = Instance, vert = r#"#version 450
    layout(push_constant) uniform Push { mat4 proj_view; float shift; };
    layout(location = 0) in vec3 position;
    layout(location = 2) in vec2 uv;
    layout(location = 3) in mat4 pose;
    layout(location = 0) out vec4 shade;
    void main() {
        gl_Position = proj_view * pose * vec4(position.x + shift, position.yz, 1);
        shade = vec4(pose[3].z, uv, 1);
    }"#, frag = r#"#version 450
    layout(location = 0) in vec4 shade;
    layout(location = 0) out vec4 color;
    void main() { color = shade; }"#)]
struct Instanced {
    #[push]
    proj_view: Mat4,
    #[push]
    shift: f32,
}

#[test]
fn a_raster_struct_is_a_material_instanced_or_not() {
    with_gpu(|gpu| {
        let instanced =
            |shift| Material::instanced(move |view| Instanced { proj_view: view.proj_view, shift });
        for (material, x, draws) in [
            (Material::per_node(|push| Pushed { push }), 0.0, 4),
            (instanced(0.0).with_color(RED), 0.0, 1),
            (instanced(-50.0).unbounded(), 50.0, 1),
        ] {
            let (mut scene, camera) = stage(4.0)?;
            let mesh = card(2.0);
            for (column, row) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
                put(
                    &mut scene,
                    &mesh,
                    &material,
                    at(x + 2.0 * column - 1.0, 1.0 - 2.0 * row, 0.2 * column + 0.4 * row),
                )?;
            }
            let mut renderer = Renderer::new(gpu);
            Picture::of(&renderer.render(&mut scene, camera, [4, 4])?)?.expect_all(|x, y| {
                let [u, v] = [x, y].map(|at| 0.25 + 0.5 * (at % 2) as f32);
                Vec4::new(0.2 * (x / 2 + y / 2 * 2) as f32, u, v, 1.0)
            });
            assert_eq!(renderer.draw_count(), draws);
        }
        Ok(())
    });
}

#[test]
fn a_gallery_matches_its_reference() {
    with_gpu(|gpu| {
        let mut scene = Scene::new();
        scene.set_background(srgb(0x202838));
        let floor = Material::lit(grey(0.7)).with_texture(quarters(gpu)?);
        put(&mut scene, &Mesh::plane([5.0, 4.0]), &floor, at(0.0, -0.6, 0.0))?;
        put(
            &mut scene,
            &Mesh::sphere(0.6),
            &Material::lit(srgb(0xf0c040)),
            at(-1.3, 0.3, 0.0) * scale(1.0, 1.5, 0.6),
        )?;
        let turned = Affine3A::from_rotation_y(0.6) * scale(-1.0, 1.0, 1.0);
        put(&mut scene, &Mesh::cuboid([1.2; 3]), &floor, at(0.5, 0.0, -0.5) * turned)?;
        put(&mut scene, &Mesh::sphere(0.6), &Material::lit([0.3, 0.8, 1.0, 0.6]), at(1.1, 0.0, 1.0))?;
        scene.add_light(scene.root(), Light::ambient(0.1))?;
        scene.add_light(scene.root(), Light::directional([1.0, -2.0, -1.0], 0.6))?;
        let lamp = scene.add_light(scene.root(), Light::point(1.5))?;
        scene.set_pose(lamp, at(-0.3, 0.8, 1.6))?;
        let camera = scene.add_camera(scene.root(), Camera::perspective().with_screen([1.8, 1.2]))?;
        scene.look_at(camera, [0.0, 2.2, 5.0], [0.0; 3])?;
        let image = Renderer::new(gpu).with_samples(4).render(&mut scene, camera, [144, 96])?;
        expect_reference(&image, "tests/scene/references/gallery.png", 12)
    });
}
