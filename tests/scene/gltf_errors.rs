//! Models that are refused.

use crate::assert_error;
use crate::common::{noise, with_gpu};
use crate::gltf_file::{FLOAT, File, folder};
use serde_json::{Value, json};
use std::fs::write;
use vkrt::Error;
use vkrt::scene::{GltfError, Model, Scene, SceneError};

fn textured() -> File {
    let mut file = File::unlit_square();
    file.add_texture();
    file
}

#[test]
fn each_fault_is_named() {
    with_gpu(|gpu| {
        let sparse = json!({"count": 4, "indices": {"bufferView": 2, "componentType": 5123}, "values": {"bufferView": 0}});
        let zeros = json!({"componentType": FLOAT, "count": 4_000_000_000u32, "type": "VEC3"});
        for (object, key, value, wanted) in [
            (
                "",
                "extensionsRequired",
                json!(["KHR_draco_mesh_compression"]),
                "extension KHR_draco_mesh_compression",
            ),
            ("/asset", "version", json!("1.0"), "version is `1.0`"),
            ("/asset", "minVersion", json!("2.1"), "version is `2.1`"),
            ("", "scene", json!(3), "scenes[3], but has only 1"),
            ("/nodes/0", "children", json!([0]), "nodes[0] has two parents, or is its own ancestor"),
            ("/nodes/0", "mesh", json!("first"), "not valid glTF: invalid type"),
            ("/nodes/0", "rotation", json!([0, 0, 0, 0]), "nodes[0] has a transform that is not finite"),
            ("/meshes/0/primitives/0", "mode", json!(7), "meshes[0] has the unknown mode 7"),
            (
                "/meshes/0/primitives/0",
                "indices",
                json!(0),
                "accessors[0] is a VEC3, but is used as a SCALAR",
            ),
            ("/meshes/0/primitives/0", "material", json!(1), "materials[1]"),
            ("/accessors/0", "count", json!(5), "accessors[0] runs past the end"),
            ("/accessors/1", "count", json!(3), "attributes of different lengths"),
            ("/accessors/0", "sparse", sparse, "sparse indices that do not increase"),
            ("/accessors/2", "componentType", json!(5122), "not unsigned"),
            ("/accessors/2", "bufferView", json!(0), "but only 4 vertices"),
            ("/bufferViews/0", "byteStride", json!(4), "stride is 4"),
            ("/bufferViews/0", "byteOffset", json!(u32::MAX), "bufferViews[0] runs past the end"),
            ("/buffers/0", "byteLength", json!(9999), "not the 9999"),
            ("/buffers/0", "uri", json!("data:;base64,!"), "broken base64"),
            ("/buffers/0", "uri", json!("beside.bin"), "`beside.bin`, which is neither embedded"),
            ("/images/0", "bufferView", json!(0), "images[0] cannot be decoded"),
            ("/samplers/0", "wrapT", json!(1), "samplers[0] has the unknown setting 1"),
        ] {
            let mut file = textured();
            file.json.pointer_mut(object).unwrap()[key] = value;
            let message = assert_error!(Model::decode(gpu, &file.glb()), Error::Gltf(_));
            assert!(message.contains(wanted), "{message}");
        }

        let mut file = textured();
        *file.primitive() = json!({"attributes": {"POSITION": file.push("accessors", zeros)}});
        assert_error!(Model::decode(gpu, &file.glb()), Error::Gltf(GltfError::Limit { .. }));
        Ok(())
    });
}

#[test]
fn a_small_file_cannot_ask_for_millions_of_nodes() {
    with_gpu(|gpu| {
        let mut file = File::unlit_square();
        file.json["meshes"][0]["primitives"] = json!(vec![file.primitive().clone(); 2100]);
        file.json["nodes"] = json!(vec![json!({"mesh": 0}); 2100]);
        file.json["scenes"][0]["nodes"] = json!((0..2100).collect::<Vec<_>>());
        assert_error!(Model::decode(gpu, &file.glb()), Error::Gltf(GltfError::Limit { what: "nodes", .. }));
        let empty_nodes = format!(r#"{{"nodes":[{}{{}}]}}"#, "{},".repeat(1 << 23));
        assert_error!(Model::decode(gpu, empty_nodes.as_bytes()), Error::Gltf(GltfError::Limit { .. }));
        Ok(())
    });
}

#[test]
fn files_outside_the_models_folder_are_read_only_when_allowed() {
    with_gpu(|gpu| {
        let (file, inner) = (textured(), folder("outside/inner"));
        let (path, outer) = (inner.join("model.gltf"), inner.parent().unwrap());
        write(outer.join("data.bin"), &file.binary).unwrap();
        for uri in
            [outer.join("data.bin").to_str().unwrap(), "file:///data.bin", "%2e%2e/data.bin", "../data.bin"]
        {
            write(&path, file.gltf(uri)).unwrap();
            assert_error!(Model::open(gpu, &path), Error::Gltf(GltfError::Outside { .. }));
        }
        Model::open_within(gpu, &path, outer)?;

        write(&path, file.gltf("lost.bin")).unwrap();
        assert!(
            assert_error!(Model::open(gpu, &path), Error::Gltf(GltfError::Read { .. })).contains("lost.bin")
        );
        assert!(
            assert_error!(Model::open(gpu, outer.join("no/such.glb")), Error::Gltf(_)).contains("such.glb")
        );
        assert_error!(Model::open(gpu, &inner), Error::Gltf(GltfError::Read { .. }));
        Ok(())
    });
}

#[test]
fn a_model_under_a_stale_node_leaves_the_scene_as_it_was() {
    with_gpu(|gpu| {
        let mut scene = Scene::new();
        let gone = scene.add(scene.root())?;
        scene.remove(gone)?;
        let revision = scene.revision();
        assert_eq!(
            scene.add_model(gone, &Model::decode(gpu, &textured().glb())?),
            Err(SceneError::StaleNode)
        );
        assert_eq!((scene.node_count(), scene.revision()), (1, revision));
        Ok(())
    });
}

fn numbers_in(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::Number(_) => found.push(pointer),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(i, item)| numbers_in(item, format!("{pointer}/{i}"), found))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| numbers_in(item, format!("{pointer}/{key}"), found))
        }
        _ => {}
    }
}

#[test]
fn no_damage_makes_the_loader_panic() {
    with_gpu(|gpu| {
        let file = textured();
        let glb = file.glb();
        for len in 0..glb.len() {
            assert_error!(Model::decode(gpu, &glb[..len]), Error::Gltf(_));
        }
        let (mut damaged, mut pointers) = (Vec::new(), Vec::new());
        numbers_in(&file.json, String::new(), &mut pointers);
        for (pointer, number) in
            pointers.iter().flat_map(|at| [-1, 0, 1, 3, 255, 5121, 5125, 0xffff_ffff_i64].map(|n| (at, n)))
        {
            let mut file = file.clone();
            *file.json.pointer_mut(pointer).unwrap() = number.into();
            damaged.push(file.glb());
        }
        for (at, byte) in (0..20).chain(glb.len() - file.binary.len() - 8..glb.len()).zip(noise(1)) {
            damaged.push([&glb[..at], &[byte as u8], &glb[at + 1..]].concat());
        }
        let errors: Vec<_> = damaged.iter().filter_map(|bytes| Model::decode(gpu, bytes).err()).collect();
        assert!(
            errors.len() > damaged.len() / 2 && errors.iter().all(|error| matches!(error, Error::Gltf(_)))
        );
        Ok(())
    });
}
