//! glTF's materials, textures and samplers as built-in materials.

use super::error::{At, Result};
use super::schema::{self, AlphaMode};
use super::source::Source;
use crate::format::Rgba8Srgb;
use crate::scene::{Alpha, Material};
use crate::{Filter, Gpu, Image2D, ImageDesc, Sampler, SamplerDesc, Texture, Wrap};
use foldhash::HashMap;
use image::ImageDecoder;
use std::collections::BTreeSet;

fn sampler_desc(json: schema::Sampler, at: At) -> Result<SamplerDesc> {
    let unknown = |code| at.invalid(format!("has the unknown setting {code}"));
    let wrap = |code: Option<u32>| match code {
        None | Some(10497) => Ok(Wrap::Repeat),
        Some(33071) => Ok(Wrap::Clamp),
        Some(33648) => Ok(Wrap::Mirror),
        Some(code) => Err(unknown(code)),
    };
    let filters = |code: Option<u32>| match code {
        Some(9728) => Ok((Filter::Nearest, None)),
        Some(9729) => Ok((Filter::Linear, None)),
        Some(9984) => Ok((Filter::Nearest, Some(Filter::Nearest))),
        Some(9985) => Ok((Filter::Linear, Some(Filter::Nearest))),
        Some(9986) => Ok((Filter::Nearest, Some(Filter::Linear))),
        None | Some(9987) => Ok((Filter::Linear, Some(Filter::Linear))),
        Some(code) => Err(unknown(code)),
    };
    let ((magnify, _), (minify, mip)) = (filters(json.mag_filter)?, filters(json.min_filter)?);
    let all_mips = SamplerDesc::default();
    Ok(SamplerDesc {
        magnify,
        minify,
        mip: mip.unwrap_or(Filter::Nearest),
        // A quarter stays on the first level and, unlike 0, still tells minifying from magnifying.
        max_lod: mip.map_or(0.25, |_| all_mips.max_lod),
        wrap: [wrap(json.wrap_s)?, wrap(json.wrap_t)?, Wrap::Clamp],
        ..all_mips
    })
}

/// Makes each image and each distinct sampler once.
pub struct Materials<'a> {
    gpu: &'a Gpu,
    source: &'a Source<'a>,
    images: HashMap<usize, Texture>,
    samplers: HashMap<schema::Sampler, Sampler>,
}

impl<'a> Materials<'a> {
    /// Decodes and uploads the images of the materials that will be converted.
    pub fn new<'m>(
        gpu: &'a Gpu,
        source: &'a Source<'a>,
        used: impl Iterator<Item = &'m schema::Material>,
    ) -> crate::Result<Self> {
        let mut wanted = BTreeSet::new();
        for texture in used.filter_map(|json| json.pbr_metallic_roughness.base_color_texture.as_ref()) {
            wanted.extend(At("textures", texture.index).find(&source.document.textures)?.source);
        }
        let mut materials = Self { gpu, source, images: Default::default(), samplers: Default::default() };
        let upload = |&index| materials.image(index).map(|image| (index, image.into()));
        let images = super::workers_for(wanted.len()).try_map(wanted.iter(), upload)?;
        materials.images.extend(images);
        Ok(materials)
    }

    /// The material for a primitive, which `can_be_lit` if it has normals.
    pub fn convert(&mut self, json: &schema::Material, can_be_lit: bool) -> crate::Result<Material> {
        let pbr = &json.pbr_metallic_roughness;
        let color = pbr.base_color_factor.unwrap_or([1.0; 4]);
        let lit = can_be_lit && json.extensions.unlit.is_none();
        let mut material = if lit { Material::lit(color) } else { Material::unlit(color) };
        if let Some(texture) = &pbr.base_color_texture
            && let Some(texture) = self.texture(texture.index)?
        {
            material = material.with_texture(texture);
        }
        if json.double_sided {
            material = material.double_sided();
        }
        Ok(material.with_alpha(match json.alpha_mode {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Mask(json.alpha_cutoff.unwrap_or(0.5)),
            AlphaMode::Blend => Alpha::Blend,
        }))
    }

    /// `None` for a texture whose image only an optional extension gives.
    fn texture(&mut self, index: usize) -> crate::Result<Option<Texture>> {
        let document = &self.source.document;
        let json = At("textures", index).find(&document.textures)?;
        let Some(image) = json.source else { return Ok(None) };
        let at = At("samplers", json.sampler.unwrap_or(0));
        let settings =
            json.sampler.map_or(Ok(Default::default()), |_| at.find(&document.samplers).copied())?;
        if !self.samplers.contains_key(&settings) {
            self.samplers.insert(settings, Sampler::new(self.gpu, &sampler_desc(settings, at)?)?);
        }
        Ok(Some(self.images[&image].with(&self.samplers[&settings])))
    }

    fn image(&self, index: usize) -> crate::Result<Image2D<Rgba8Srgb>> {
        let picture = self.decode(At("images", index))?;
        let desc = ImageDesc { mip_count: ImageDesc::ALL_MIPS };
        let image = Image2D::with_desc(self.gpu, picture.dimensions().into(), &desc)?;
        image.write(bytemuck::cast_slice(&picture))?;
        image.generate_mips()?;
        Ok(image)
    }

    /// Unlike [`Image2D::decode`], this charges the texels first and, as glTF asks, turns no photo upright.
    fn decode(&self, at: At) -> Result<image::RgbaImage> {
        let fetched;
        let bytes = match at.find(&self.source.document.images)? {
            schema::Image { buffer_view: Some(view), .. } => self.source.view(*view)?.0,
            schema::Image { uri: Some(uri), .. } => {
                fetched = self.source.files.fetch(uri, at)?;
                &fetched
            }
            _ => return Err(at.invalid("has no data")),
        };
        let broken = |error: image::ImageError| at.invalid(format!("cannot be decoded: {error}"));
        let format = image::guess_format(bytes).map_err(broken)?;
        let decoder = image::ImageReader::with_format(std::io::Cursor::new(bytes), format)
            .into_decoder()
            .map_err(broken)?;
        let (width, height) = decoder.dimensions();
        let texel_bytes = (u64::from(width) * u64::from(height)).saturating_mul(4);
        // Many images can name the same bytes, and each must be read through.
        self.source.decoded.charge(texel_bytes.max(decoder.total_bytes()).max(bytes.len() as u64))?;
        Ok(image::DynamicImage::from_decoder(decoder).map_err(broken)?.into_rgba8())
    }
}
