//! What `const fn` lacks.

/// `?` for a `const fn`.
#[doc(hidden)]
#[macro_export]
macro_rules! const_try {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}

/// An enum of error kinds whose descriptions are also their documentation.
macro_rules! described_kinds {
    ($(#[$meta:meta])* pub enum $name:ident { $($variant:ident => $description:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $description] $variant,)*
        }

        impl $name {
            /// The cause, as a phrase for an error message.
            pub const fn description(self) -> &'static str {
                match self {
                    $(Self::$variant => $description,)*
                }
            }
        }

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.write_str(self.description())
            }
        }
    };
}
