//! Declaring a stored type together with its conversions from and to the live one.

use alloc::vec::Vec;

/// Declares a stored type whose variants and fields have the names of a live type's, with `From` in both directions.
///
/// `Variant + { field = value }` names fields that only the live variant has, with the values that reading gives them.
/// `field: Type => function` converts a struct's field with that function, such as [`converted`].
#[macro_export]
macro_rules! counterpart {
    (@convert $value:ident) => { $value.into() };
    (@convert $value:ident $function:path) => { $function($value) };
    ($(#[$own:meta])* $visibility:vis enum $name:ident for $live:ty {
        $($variant:ident
            $(($item:ident: $item_type:ty))?
            $({ $($field:ident: $field_type:ty),* })?
            $(+ { $($added:tt = $value:expr),* })?
        ),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$own])*
        $visibility enum $name {
            $($variant $(($item_type))? $({ $($field: $field_type),* })?),*
        }

        const _: () = {
            type Live = $live;

            impl From<Live> for $name {
                fn from(live: Live) -> Self {
                    match live {$(
                        Live::$variant { $(0: $item,)? $($($field,)*)? $($($added: _,)*)? } => {
                            Self::$variant { $(0: $item.into(),)? $($($field: $field.into(),)*)? }
                        }
                    )*}
                }
            }

            impl From<$name> for Live {
                fn from(stored: $name) -> Self {
                    match stored {$(
                        $name::$variant { $(0: $item,)? $($($field,)*)? } => Self::$variant {
                            $(0: $item.into(),)? $($($field: $field.into(),)*)? $($($added: $value,)*)?
                        },
                    )*}
                }
            }
        };
    };
    ($(#[$own:meta])* $visibility:vis struct $name:ident for $live:ty {
        $($(#[$attribute:meta])* $field:ident: $field_type:ty $(=> $function:path)?),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$own])*
        $visibility struct $name {
            $($(#[$attribute])* $field: $field_type),*
        }

        const _: () = {
            type Live = $live;

            impl From<Live> for $name {
                fn from(Live { $($field),* }: Live) -> Self {
                    Self { $($field: $crate::counterpart!(@convert $field $($function)?)),* }
                }
            }

            impl From<$name> for Live {
                fn from($name { $($field),* }: $name) -> Self {
                    Self { $($field: $crate::counterpart!(@convert $field $($function)?)),* }
                }
            }
        };
    };
}

/// Converts each item to its counterpart.
pub fn converted<T, U: From<T>>(items: impl IntoIterator<Item = T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}

pub fn optional<T, U: From<T>>(item: Option<T>) -> Option<U> {
    item.map(U::from)
}
