//! Models that load, and what they draw.

use crate::common::with_gpu;
use crate::gltf_file::{CORNERS, FLOAT, File, data_uri, folder};
use crate::picture::*;
use serde_json::{Value, json};
use std::fs::write;
use vkrt::glam::{Vec3, Vec4};
use vkrt::scene::{Light, Mesh, Model, Renderer, Scene};
use vkrt::{Gpu, Result};

/// From the front, with light that a face towards the camera reflects half of.
fn show(gpu: &Gpu, model: &Model, side: u32) -> Result<Picture> {
    let (mut scene, camera) = stage(2.0)?;
    scene.add_light(scene.root(), Light::directional(Vec3::NEG_Z, 0.5))?;
    scene.add_model(scene.root(), model)?;
    draw(gpu, &mut scene, camera, [side; 2])
}

fn show_file(gpu: &Gpu, file: &File, side: u32) -> Result<Picture> {
    show(gpu, &Model::decode(gpu, &file.glb())?, side)
}

fn mesh_of(gpu: &Gpu, file: &File) -> Result<Mesh> {
    let mut scene = Scene::new();
    let top = scene.add_model(scene.root(), &Model::decode(gpu, &file.glb())?)?;
    Ok(scene.mesh(scene.children(top)?.next().unwrap())?.unwrap().clone())
}

fn corners(mesh: &Mesh) -> Vec<[f32; 3]> {
    mesh.indices().iter().map(|&index| mesh.vertices()[index as usize].position.into()).collect()
}

#[test]
fn a_model_that_threads_share_keeps_its_order_and_reports_its_first_fault() {
    with_gpu(|gpu| {
        let (mut file, folder) = (File::unlit_square(), folder("large"));
        // The vertices come first and the images last, so they are in different shares of the file.
        file.view(&vec![0u8; 5 << 20]);
        file.add_texture();
        let [image, material, mesh] =
            ["images", "materials", "meshes"].map(|list| file.json[list][0].clone());
        let level = |row: u32| (row + 1) as f32 / 8.0;
        file.json["scenes"][0]["nodes"] = (1..=8).collect();
        for row in 0..8 {
            let (source, mut material, mut mesh) =
                (file.push("images", image.clone()), material.clone(), mesh.clone());
            let index = file.push("textures", json!({"source": source, "sampler": 0}));
            material["pbrMetallicRoughness"] =
                json!({"baseColorTexture": {"index": index}, "baseColorFactor": grey(level(row)).to_array()});
            mesh["primitives"][0]["material"] = file.push("materials", material).into();
            let (mesh, y) = (file.push("meshes", mesh), 0.875 - row as f32 / 4.0);
            file.push("nodes", json!({"mesh": mesh, "scale": [1, 0.125, 1], "translation": [0, y, 0]}));
        }
        write(folder.join("one.glb"), file.glb()).unwrap();
        write(folder.join("data.bin"), &file.binary).unwrap();
        write(folder.join("apart.gltf"), file.gltf("data.bin")).unwrap();
        for name in ["one.glb", "apart.gltf"] {
            let picture = show(gpu, &Model::open(gpu, folder.join(name))?, 16)?;
            picture.expect_all(|x, y| quarter(x / 8, y % 2) * grey(level(y / 2)));
        }
        for mesh in 3..=8 {
            file.json["meshes"][mesh]["primitives"][0]["mode"] = 9.into();
        }
        let error = Model::decode(gpu, &file.glb()).unwrap_err().to_string();
        assert!(error.contains("meshes[3] has the unknown mode 9"), "{error}");
        Ok(())
    });
}

#[test]
fn every_container_gives_the_same_picture() {
    with_gpu(|gpu| {
        let (mut file, folder) = (File::unlit_square(), folder("modèles à moi"));
        let png = file.add_texture();
        write(folder.join("one.glb"), file.glb()).unwrap();
        file.json["images"][0] = json!({"uri": data_uri(&png)});
        write(folder.join("embedded.gltf"), file.gltf(&data_uri(&file.binary))).unwrap();
        file.json["images"][0] = json!({"uri": "./my%20t%C3%A9xture.png"});
        write(folder.join("my téxture.png"), png).unwrap();
        write(folder.join("é data.bin"), &file.binary).unwrap();
        write(
            folder.join("apart.gltf"),
            format!("\u{feff}{}", file.gltf("é data.bin").replace('\n', "\r\n")),
        )
        .unwrap();
        for name in ["one.glb", "embedded.gltf", "apart.gltf"] {
            show(gpu, &Model::open(gpu, folder.join(name))?, 4)?.expect_all(|x, y| quarter(x / 2, y / 2));
        }
        Ok(())
    });
}

#[test]
fn the_hierarchy_keeps_its_names_poses_and_shared_meshes() {
    with_gpu(|gpu| {
        let mut file = File::unlit_square();
        let second = file.primitive().clone();
        file.push("meshes", json!({"primitives": [second, second, {"attributes": {}}]}));
        let half = std::f32::consts::FRAC_1_SQRT_2;
        file.json["nodes"] = json!([
            {"name": "unused", "mesh": 0},
            {"name": "hand", "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1]},
            {"children": [1, 3], "translation": [0, 0, 5], "rotation": [0, 0, half, half], "scale": [3, 1, 1]},
            {"name": "pair", "mesh": 1},
        ]);
        (file.json["scenes"], file.json["scene"]) = (json!([{}, {"nodes": [2]}]), json!(1));
        let (model, (mut scene, camera)) = (Model::decode(gpu, &file.glb())?, stage(20.0)?);
        for top in [scene.add_model(scene.root(), &model)?, scene.add_model(scene.root(), &model)?] {
            let hand = scene.find(top, "hand")?.unwrap();
            assert!(scene.world_pose(hand)?.translation.abs_diff_eq([0.0, 3.0, 5.0].into(), 1e-5));
            assert_eq!(scene.children(scene.find(top, "pair")?.unwrap())?.count(), 2);
            assert_eq!(scene.find(top, "unused")?, None);
        }
        let mut renderer = Renderer::new(gpu);
        renderer.render(&mut scene, camera, [1, 1])?;
        assert_eq!(renderer.draw_count(), 3);
        Ok(())
    });
}

#[test]
fn every_mode_becomes_a_list_with_or_without_indices() {
    with_gpu(|gpu| {
        for (mode, wanted) in [
            (0, &[0, 1, 2, 3][..]),
            (1, &[0, 1, 2, 3]),
            (2, &[0, 1, 1, 2, 2, 3, 3, 0]),
            (3, &[0, 1, 1, 2, 2, 3]),
            (4, &[0, 1, 2]),
            (5, &[0, 1, 2, 1, 3, 2]),
            (6, &[1, 2, 0, 2, 3, 0]),
        ] {
            let mut file = File::unlit_square();
            let backwards = [
                file.accessor(&[3u8, 2, 1, 0], 5121, "SCALAR"),
                file.accessor(&[3u32, 2, 1, 0], 5125, "SCALAR"),
            ];
            for indices in [None, Some(backwards[0]), Some(backwards[1])] {
                *file.primitive() = json!({"attributes": {"POSITION": 0}, "mode": mode, "indices": indices});
                let wanted = wanted.iter().map(|&at| CORNERS[if indices.is_some() { 3 - at } else { at }]);
                assert_eq!(corners(&mesh_of(gpu, &file)?), wanted.collect::<Vec<_>>(), "mode {mode}");
            }
        }
        Ok(())
    });
}

#[test]
fn points_and_lines_without_normals_are_unlit() {
    with_gpu(|gpu| {
        let mut file = File::square(json!({}));
        let ends = file.accessor(&[[-0.75f32, 0.25, 0.0], [2.25, 0.25, 0.0]], FLOAT, "VEC3");
        *file.primitive() = json!({"attributes": {"POSITION": ends}, "mode": 0});
        show_file(gpu, &file, 4)?.expect_all(|x, y| if (x, y) == (0, 1) { WHITE } else { BLACK });
        file.primitive()["mode"] = json!(1);
        let picture = show_file(gpu, &file, 4)?;
        (0..4).for_each(|y| picture.expect(2, y, if y == 1 { WHITE } else { BLACK }));
        Ok(())
    });
}

#[test]
fn accessors_can_be_strided_quantised_and_sparse() {
    with_gpu(|gpu| {
        let mut file = File::unlit_square();
        let view = file.view(&CORNERS.map(|[x, y, _]| [7, 7, x as i16 * 32767, y as i16 * 32767, 0, 7]));
        file.json["bufferViews"][view]["byteStride"] = json!(12);
        file.json["accessors"][0] = json!({"bufferView": view, "byteOffset": 4, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3"});
        file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
        let square = |points: [[f32; 3]; 4]| [0, 1, 2, 0, 2, 3].map(|at| points[at]);
        assert_eq!(corners(&mesh_of(gpu, &file)?), square(CORNERS));

        let (indices, values) = (file.view(&[1u8, 3]), file.view(&[[0i16, 0, -32768], [0, 32767, 0]]));
        file.json["accessors"][0]["sparse"] = json!({"count": 2, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
        let [back, up] = [[0.0, 0.0, -1.0], [0.0, 1.0, 0.0]];
        assert_eq!(corners(&mesh_of(gpu, &file)?), square([CORNERS[0], back, CORNERS[2], up]));
        file.json["accessors"][0]["bufferView"] = Value::Null;
        assert_eq!(corners(&mesh_of(gpu, &file)?), square([[0.0; 3], back, [0.0; 3], up]));
        Ok(())
    });
}

#[test]
fn a_primitive_keeps_only_the_vertices_that_it_uses() {
    with_gpu(|gpu| {
        let mut file = File::unlit_square();
        let many = file.accessor(&(0..1000).map(|x| [x as f32, 0.0, 1.0]).collect::<Vec<_>>(), FLOAT, "VEC3");
        for indices in [[500u16, 501, 502, 500, 502, 503], [0, 999, 5, 7, 5, 0]] {
            let accessor = file.accessor(&indices, 5123, "SCALAR");
            *file.primitive() =
                json!({"attributes": {"POSITION": many, "NORMAL": many}, "indices": accessor});
            let mesh = mesh_of(gpu, &file)?;
            assert_eq!(corners(&mesh), indices.map(|x| [f32::from(x), 0.0, 1.0]));
            assert!(mesh.vertices().len() <= 6);
        }
        Ok(())
    });
}

#[test]
fn missing_normals_are_flat_and_base_colours_multiply() {
    with_gpu(|gpu| {
        let mut file = File::square(json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 1, 0.1]}}));
        show_file(gpu, &file, 2)?.expect_all(|_, _| Vec4::new(0.5, 0.25, 0.5, 1.0));
        let normals = file.accessor(&[[0.6f32, 0.0, 0.8]; 4], FLOAT, "VEC3");
        let colors = file.accessor(&[[255u8, 255, 51, 255]; 4], 5121, "VEC4");
        file.json["accessors"][colors]["normalized"] = json!(true);
        file.primitive()["attributes"] =
            json!({"POSITION": 0, "TEXCOORD_0": 1, "NORMAL": normals, "COLOR_0": colors});
        file.add_texture();
        show_file(gpu, &file, 2)?.expect_all(|x, y| quarter(x, y) * Vec4::new(0.4, 0.2, 0.08, 1.0));
        Ok(())
    });
}

#[test]
fn materials_have_alpha_modes_sides_and_texture_mappings() {
    with_gpu(|gpu| {
        let mut base = File::unlit_square();
        base.add_texture();
        for (mode, cutoff, color) in
            [("MASK", None, BLACK), ("MASK", Some(0.1), WHITE), ("BLEND", None, grey(0.2))]
        {
            let mut file = base.clone();
            (file.json["materials"][0]["alphaMode"], file.json["materials"][0]["alphaCutoff"]) =
                (json!(mode), json!(cutoff));
            show_file(gpu, &file, 2)?.expect(1, 1, color);
        }
        for (double_sided, color) in [(false, BLACK), (true, GREEN)] {
            let mut file = base.clone();
            file.json["nodes"][0]["rotation"] = json!([0, 1, 0, 0]);
            file.json["materials"][0]["doubleSided"] = json!(double_sided);
            show_file(gpu, &file, 2)?.expect(0, 0, color);
        }
        base.primitive()["attributes"] = json!({"POSITION": 0, "TEXCOORD_1": 1});
        for (wrap, transform, wanted) in [
            (10497, json!({"offset": [0.5, 0]}), [GREEN, RED, WHITE, BLUE]),
            (33071, json!({"offset": [0.5, 0]}), [GREEN, GREEN, WHITE, WHITE]),
            (33648, json!({"offset": [1, 0]}), [GREEN, RED, WHITE, BLUE]),
            // (u, v) becomes (v, 1 - u).
            (
                33071,
                json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2}),
                [BLUE, RED, WHITE, GREEN],
            ),
        ] {
            base.json["samplers"][0]["wrapS"] = json!(wrap);
            base.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] =
                json!({"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}});
            show_file(gpu, &base, 2)?.expect_all(|x, y| wanted[(2 * y + x) as usize]);
        }
        Ok(())
    });
}
