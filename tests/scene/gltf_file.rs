//! Writes glTF files.

use base64::Engine;
use serde_json::{Value, json};
use vkrt::bytemuck::{Pod, cast_slice};

/// From the top left, counter-clockwise.
pub const CORNERS: [[f32; 3]; 4] = [[-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0]];
pub const FLOAT: u32 = 5126;

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

impl File {
    /// One node with a square of side 2. Accessors 0 to 2 are its positions, coordinates and indices.
    pub fn square(material: Value) -> Self {
        let primitive = json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0});
        let json = json!({
            "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [primitive]}], "materials": [material],
            "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.accessor(&CORNERS, FLOAT, "VEC3");
        file.accessor(&[[0f32, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]], FLOAT, "VEC2");
        file.accessor(&[0u16, 1, 2, 0, 2, 3], 5123, "SCALAR");
        file
    }

    pub fn unlit_square() -> Self {
        Self::square(json!({"extensions": {"KHR_materials_unlit": {}}}))
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data)});
        self.binary.extend(cast_slice::<_, u8>(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod>(&mut self, data: &[T], component: u32, shape: &str) -> usize {
        let view = self.view(data);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": data.len(), "type": shape}),
        )
    }

    /// Gives the material a PNG of red and green over blue and a white that is a fifth opaque.
    pub fn add_texture(&mut self) -> Vec<u8> {
        let texels = vec![255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 51];
        let mut png = std::io::Cursor::new(Vec::new());
        image::RgbaImage::from_raw(2, 2, texels)
            .unwrap()
            .write_to(&mut png, image::ImageFormat::Png)
            .unwrap();
        self.json["images"] = json!([{"bufferView": self.view(png.get_ref()), "mimeType": "image/png"}]);
        self.json["samplers"] = json!([{"magFilter": 9728, "minFilter": 9728}]);
        self.json["textures"] = json!([{"source": 0, "sampler": 0}]);
        self.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
        png.into_inner()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header =
            [*b"glTF", word(2), word(28 + json.len() + self.binary.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn gltf(&self, buffer_uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = buffer_uri.into();
        format!("{json:#}")
    }
}

/// An empty folder for one test.
pub fn folder(name: &str) -> std::path::PathBuf {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("gltf").join(name);
    if path.exists() {
        std::fs::remove_dir_all(&path).unwrap();
    }
    std::fs::create_dir_all(&path).unwrap();
    path
}
