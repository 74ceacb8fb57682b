//! `gltf`: from a `.glb` on disk to its first frame.

use super::field::shows;
use super::{Look, MATERIALS, Subject, color, frame};
use crate::cubes::SIZE;
use crate::{Bench, Unit};

/// Tiles across the picture, and down.
const TILES: [usize; 2] = [40, 25];

fn centre(tile: usize) -> [usize; 2] {
    let at = [tile % TILES[0], tile / TILES[0]];
    [0, 1].map(|axis| (2 * at[axis] + 1) * SIZE[axis] as usize / (2 * TILES[axis]))
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

/// A file of square tiles, each a mesh of its own with `side` x `side` interleaved vertices.
fn glb(tiles: usize, side: u32) -> Vec<u8> {
    let vertex = |index: u32| {
        let [u, v] = [index % side, index / side].map(|at| at as f32 / (side - 1) as f32);
        [u * 20.0 - 10.0, v * 20.0 - 10.0, 0.0, 0.0, 0.0, 1.0, u, v]
    };
    let vertices: Vec<[f32; 8]> = (0..side * side).map(vertex).collect();
    let corners = (0..side * (side - 1)).filter(|corner| corner % side != side - 1);
    let indices: Vec<u32> =
        corners.flat_map(|at| [at, at + 1, at + side + 1, at, at + side + 1, at + side]).collect();
    let (vertex_bytes, index_bytes) = (size_of_val(&*vertices), size_of_val(&*indices));
    let binary =
        [bytemuck::cast_slice::<_, u8>(&vertices), bytemuck::cast_slice(&indices)].concat().repeat(tiles);

    let views = list(tiles, |tile| {
        let start = tile * (vertex_bytes + index_bytes);
        format!(
            r#"{{"buffer":0,"byteOffset":{start},"byteLength":{vertex_bytes},"byteStride":32}},
            {{"buffer":0,"byteOffset":{},"byteLength":{index_bytes}}}"#,
            start + vertex_bytes
        )
    });
    let accessors = list(tiles, |tile| {
        let floats = format!(r#""bufferView":{},"componentType":5126,"count":{}"#, 2 * tile, vertices.len());
        format!(
            r#"{{{floats},"type":"VEC3","min":[-10,-10,0],"max":[10,10,0]}},
            {{{floats},"type":"VEC3","byteOffset":12}},{{{floats},"type":"VEC2","byteOffset":24}},
            {{"bufferView":{},"componentType":5125,"count":{},"type":"SCALAR"}}"#,
            2 * tile + 1,
            indices.len()
        )
    });
    let meshes = list(tiles, |tile| {
        let [position, normal, uv, indices] = [0, 1, 2, 3].map(|at| 4 * tile + at);
        let attributes = format!(r#"{{"POSITION":{position},"NORMAL":{normal},"TEXCOORD_0":{uv}}}"#);
        let material = tile % MATERIALS;
        format!(
            r#"{{"primitives":[{{"attributes":{attributes},"indices":{indices},"material":{material}}}]}}"#
        )
    });
    let materials = list(MATERIALS, |material| {
        let [r, g, b] = color(material);
        format!(r#"{{"pbrMetallicRoughness":{{"baseColorFactor":[{r},{g},{b},1],"metallicFactor":0}}}}"#)
    });
    let nodes = list(tiles, |tile| {
        let [x, y] = [0, 1].map(|axis| centre(tile)[axis] as f32 - SIZE[axis] as f32 / 2.0);
        format!(r#"{{"mesh":{tile},"translation":[{x},{},0]}}"#, -y)
    });
    let mut json = format!(
        r#"{{"asset":{{"version":"2.0"}},"scene":0,"scenes":[{{"nodes":[{}]}}],"nodes":[{nodes}],"meshes":[{meshes}],
        "materials":[{materials}],"accessors":[{accessors}],"bufferViews":[{views}],"buffers":[{{"byteLength":{}}}]}}"#,
        list(tiles, |tile| tile.to_string()),
        binary.len()
    );
    json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + binary.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &word(binary.len()), b"BIN\0", &binary].concat()
}

/// A small model, one of many meshes, and one of a few large ones.
pub fn run(bench: &Bench, subject: &mut impl Subject) {
    let path = std::env::temp_dir().join(format!("bench-{}.glb", std::process::id()));
    for (figure, tiles, side) in [("gltf.small", 7, 19), ("gltf.many", 997, 23), ("gltf.large", 17, 251)] {
        let tiles = bench.scaled(tiles);
        std::fs::write(&path, glb(tiles, side)).expect("the temporary folder is writable");
        let timings = bench.sample(|_| {
            let mut root = subject.reset(Look::Lit, 1.0);
            frame(subject, |subject| subject.add_model(&mut root, &path))
        });
        let pixels = subject.pixels();
        for tile in 0..tiles {
            let [x, y] = centre(tile);
            let pixel = pixels[y * SIZE[0] as usize + x];
            assert!(shows(pixel, color(tile % MATERIALS), false), "{figure}: tile {tile} is {pixel:?}");
        }
        bench.report_submits(figure, &timings, 1, Unit::Millis);
    }
    std::fs::remove_file(path).expect("the file was just written");
}
