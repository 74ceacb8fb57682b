//! The container of a model, and the bytes that its JSON points to.

use super::error::{At, Budget, GltfError, Result};
use super::files::Files;
use super::schema::Document;
use parking_lot::Mutex;
use std::sync::OnceLock;

const EXTENSIONS: [&str; 3] = ["KHR_materials_unlit", "KHR_mesh_quantization", "KHR_texture_transform"];

/// The JSON and the binary chunk of a `.glb`, given what follows its magic.
fn chunks(glb: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let short = || GltfError::Container { problem: "it is cut short" };
    let word = |bytes: &mut &[u8]| {
        let (word, rest) = bytes.split_first_chunk().ok_or_else(short)?;
        *bytes = rest;
        Ok(u32::from_le_bytes(*word))
    };
    let mut rest = glb;
    let (version, len) = (word(&mut rest)?, word(&mut rest)?);
    if version != 2 {
        return Err(GltfError::Version { version: version.to_string() });
    }
    rest = (len as usize).checked_sub(12).and_then(|len| rest.get(..len)).ok_or_else(short)?;
    let mut chunk = |wanted: &[u8; 4]| {
        if rest.is_empty() {
            return Ok(None);
        }
        let (len, kind) = (word(&mut rest)?, word(&mut rest)?);
        let data = rest.split_off(..len as usize).ok_or_else(short)?;
        Ok((kind.to_le_bytes() == *wanted).then_some(data))
    };
    let json = chunk(b"JSON")?.ok_or(GltfError::Container { problem: "its first chunk is not JSON" })?;
    Ok((json, chunk(b"BIN\0")?))
}

/// A parsed file. Its buffers are read when they are first needed.
pub struct Source<'a> {
    pub document: Document,
    pub files: Files,
    /// Bytes of vertices, indices and texels, which a small file can multiply.
    pub decoded: Budget,
    binary: Option<&'a [u8]>,
    /// Each with a lock, so that only one thread fetches it.
    buffers: Vec<(OnceLock<Vec<u8>>, Mutex<()>)>,
}

impl<'a> Source<'a> {
    pub fn parse(bytes: &'a [u8], files: Files) -> Result<Self> {
        let (json, binary) = bytes.strip_prefix(b"glTF").map_or(Ok((bytes, None)), chunks)?;
        Budget::new("bytes of JSON", super::MAX_JSON_BYTES).charge(json.len() as u64)?;
        // Three bytes make an object that takes a hundred once parsed. Braces in strings count too.
        let objects = json.iter().filter(|&&byte| byte == b'{').count();
        Budget::new("JSON objects", super::MAX_JSON_OBJECTS).charge(objects as u64)?;
        let document: Document = serde_json::from_slice(json.strip_prefix(b"\xef\xbb\xbf").unwrap_or(json))
            .map_err(|error| GltfError::Json { message: error.to_string() })?;
        let asset = &document.asset;
        if !asset.min_version.as_ref().map_or(asset.version.starts_with("2."), |least| least == "2.0") {
            return Err(GltfError::Version {
                version: asset.min_version.as_ref().unwrap_or(&asset.version).clone(),
            });
        }
        if let Some(name) =
            document.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str()))
        {
            return Err(GltfError::Extension { name: name.clone() });
        }
        let buffers = document.buffers.iter().map(|_| Default::default()).collect();
        let decoded = Budget::new("bytes of vertices, indices and texels", super::MAX_DECODED_BYTES);
        Ok(Self { document, files, decoded, binary, buffers })
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let at = At("buffers", index);
        let (buffer, (fetched, turn)) = (at.find(&self.document.buffers)?, &self.buffers[index]);
        let _turn = turn.lock();
        let bytes = match (fetched.get(), &buffer.uri, self.binary) {
            (Some(bytes), ..) => bytes,
            (None, Some(uri), _) => self.files.fetch(uri, at).map(|bytes| fetched.get_or_init(|| bytes))?,
            (None, None, Some(binary)) if index == 0 => binary,
            _ => return Err(at.invalid("has no data")),
        };
        let short = || {
            at.invalid(format!("has {} bytes, not the {} that it states", bytes.len(), buffer.byte_length))
        };
        bytes.get(..buffer.byte_length as usize).ok_or_else(short)
    }

    /// The bytes of a buffer view, and its stride.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let at = At("bufferViews", index);
        let view = at.find(&self.document.buffer_views)?;
        let from = self.buffer(view.buffer)?.get(view.byte_offset as usize..);
        let bytes = from.and_then(|from| from.get(..view.byte_length as usize));
        Ok((
            bytes.ok_or_else(|| at.invalid("runs past the end of its buffer"))?,
            view.byte_stride.map(usize::from),
        ))
    }
}
