//! Any bytes, as SPIR-V.
#![no_main]

use vkshader::{Options, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options { aliased: true, ..Options::default() };
    match vkshader::load(Source::Spirv(bytes), &options) {
        Ok(shader) => {
            let interface = &shader.interface;
            let bytes = interface.bindings.iter().map(|binding| &binding.min_bytes);
            for size in bytes.chain(&interface.local_size).chain([&interface.shared_bytes]) {
                size.resolve(|id| Some(u64::MAX >> (id % 64)));
            }
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
