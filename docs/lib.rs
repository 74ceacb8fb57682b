//! Makes each Rust sample in the README and the manual a doctest.

macro_rules! pages {
    ($($(#[$only:meta])* $page:ident)*) => {
        $(
            $(#[$only])*
            #[cfg(doctest)]
            #[doc = include_str!(concat!(stringify!($page), ".md"))]
            mod $page {}
        )*

        #[test]
        fn every_page_is_tested_and_in_the_readme() {
            let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
            for name in files.map(|file| file.unwrap().file_name().into_string().unwrap()) {
                if let Some(page) = name.strip_suffix(".md") {
                    assert!([$(stringify!($page)),*].contains(&page), "add `{page}` to docs/lib.rs");
                    assert!(include_str!("../README.md").contains(&format!("(docs/{name})")), "link {name} from the README");
                }
            }
        }
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

pages! {
    #[cfg(feature = "canvas")]
    #[cfg(feature = "dynamic")]
    #[cfg(feature = "gltf")]
    architecture
    canvas
    commands
    devices
    drawing
    dynamic
    interop
    kernels
    migrating
    performance
    resources
    safety
    scenes
    shipping
    tuning
    #[cfg(feature = "viewer")]
    windows
}
