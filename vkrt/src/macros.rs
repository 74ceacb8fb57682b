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

/// Evaluates `$command` with `$shader`, or with the reloaded shader that stands in for it.
macro_rules! with_newest {
    ($shader:ident => $command:expr) => {{
        #[cfg(feature = "dynamic")]
        let substituted = $shader.substitute(&mut |$shader| $command);
        #[cfg(not(feature = "dynamic"))]
        let substituted = None;
        substituted.unwrap_or_else(|| $command)
    }};
}
