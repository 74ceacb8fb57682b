//! Finding, choosing and opening devices of every sort.

mod common;

use common::shim::Disguise;
use common::with_shim;
use vkrt::{Buffer, Gpu, Image2D, Result, kernel};

#[kernel(glsl = r#"
    #version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Values { uint values[]; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        if (i < values.length()) values[i] += i;
    }
"#)]
struct AddIndex {
    values: Buffer<u32>,
}

fn computes(gpu: &Gpu) -> Result<()> {
    for len in [100, 100_000] {
        let add = AddIndex { values: Buffer::zeroed(gpu, len)? };
        gpu.run(&add, len)?;
        assert!(add.values.to_vec()?.into_iter().eq(0..len as u32));
        add.values.map_mut()?[7] = 70;
        assert_eq!(add.values.map()?[6..9], [6, 70, 8]);
    }
    let image: Image2D = Image2D::new(gpu, [2, 1])?;
    image.write_region([1, 0], [1, 1], &[[1, 2, 3, 4]])?;
    assert_eq!(image.to_vec()?, [[0; 4], [1, 2, 3, 4]]);
    Ok(())
}

#[test]
fn memory_that_the_host_cannot_map_is_staged() {
    with_shim(Disguise::discrete(), |gpu, _| {
        computes(gpu)?;
        assert!(gpu.memory_report().staging_bytes > 0);
        Ok(())
    });
}

#[test]
fn the_least_of_vulkan_1_1_is_enough() {
    with_shim(Disguise::minimum(), |gpu, _| {
        assert_eq!(gpu.info().api_version, vkrt::ash::vk::API_VERSION_1_1);
        assert_eq!(gpu.info().enabled_extensions().count(), 0);
        computes(gpu)
    });
}

#[test]
fn a_portability_device_is_found_and_opened_with_the_subset() {
    with_shim(Disguise { portable: true, ..Disguise::default() }, |gpu, _| computes(gpu));
}
