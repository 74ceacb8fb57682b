//! Macros that several layers use.

/// Declares enums whose variants stand for Vulkan constants.
macro_rules! vulkan_enum {
    ($($(#[$doc:meta])* $name:ident: $raw:ident { $($(#[$variant_doc:meta])* $variant:ident = $value:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            pub(crate) fn raw(self) -> ash::vk::$raw {
                match self {
                    $(Self::$variant => ash::vk::$raw::$value,)*
                }
            }
        }
    )*};
}
