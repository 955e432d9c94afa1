//! Reading and merging, for any option. serde's readers give no paths and pass over unknown fields.

use crate::model::value::Value;

pub trait Setting: Clone {
    fn read(value: &Value) -> Result<Self, Mistake>;

    /// Lays a more specific setting over this one.
    fn merge(&mut self, over: &Self) {
        *self = over.clone();
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn typescript() -> String;
}

/// A wrong option: where it is, and what would be accepted there.
#[derive(Debug)]
pub struct Mistake(Box<Located>);

#[derive(Debug)]
struct Located {
    path: String,
    problem: String,
}

impl Mistake {
    pub fn new(problem: &str) -> Self {
        Self(Box::new(Located { path: String::new(), problem: problem.to_owned() }))
    }

    pub fn expected(accepted: &str) -> Self {
        Self::new(&["must be ", accepted].concat())
    }

    /// Adds a field name to the front of the path.
    pub fn under(mut self, field: &str) -> Self {
        let dot = if self.0.path.is_empty() || self.0.path.starts_with('[') { "" } else { "." };
        self.0.path = [field, dot, &self.0.path].concat();
        self
    }

    pub fn under_key(self, key: &str) -> Self {
        self.under(&["['", key, "']"].concat())
    }

    pub fn under_index(self, index: usize) -> Self {
        self.under(&["[", &index.to_string(), "]"].concat())
    }

    pub fn message(&self) -> String {
        let path = if self.0.path.is_empty() { "the configuration" } else { &self.0.path };
        ["resilient-fetch: ", path, " ", &self.0.problem].concat()
    }
}

/// A place for an option of any type, so that one loop reads every group of options.
pub(super) trait Field {
    fn fill(&mut self, value: &Value) -> Result<(), Mistake>;
}

impl<T: Setting> Field for Option<T> {
    fn fill(&mut self, value: &Value) -> Result<(), Mistake> {
        *self = Some(T::read(value)?);
        Ok(())
    }
}

/// `keys` names the fields in their order, as a list with commas.
pub(super) fn fill_fields(value: &Value, keys: &str, fields: &mut [&mut dyn Field]) -> Result<(), Mistake> {
    let given = value.fields().ok_or_else(|| Mistake::expected(&["a plain object with any of: ", keys].concat()))?;
    for (key, value) in &given.0 {
        let filled = match keys.split(',').position(|known| known.trim_ascii() == key).and_then(|at| fields.get_mut(at))
        {
            Some(field) => field.fill(value),
            None => Err(Mistake::new(&["is not an option; accepted here: ", keys].concat())),
        };
        filled.map_err(|mistake| mistake.under(key))?;
    }
    Ok(())
}

pub(super) fn merge_field<T: Setting>(field: &mut Option<T>, over: &Option<T>) {
    match (field, over) {
        (Some(field), Some(over)) => field.merge(over),
        (field, Some(over)) => *field = Some(over.clone()),
        (_, None) => {}
    }
}

#[cfg(not(target_arch = "wasm32"))]
pub(super) fn doc_comment(indent: &str, lines: &[&str]) -> String {
    let body: String = lines.iter().map(|line| format!("{indent} *{line}\n")).collect();
    format!("{indent}/**\n{body}{indent} */\n")
}

/// Declares a group of options. Every field may be absent. `as "..."` gives a field's TypeScript type by hand.
macro_rules! options {
    (
        $(#[doc = $doc:literal])*
        $name:ident {
            $($(#[doc = $field_doc:literal])* $key:literal $field:ident: $type:ty $(as $typescript:literal)?,)+
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Default)]
        pub struct $name {
            $($(#[doc = $field_doc])* pub $field: Option<$type>,)+
        }

        impl super::Setting for $name {
            fn read(value: &crate::model::value::Value) -> Result<Self, super::Mistake> {
                let mut options = Self::default();
                super::setting::fill_fields(value, options!(@list $($key)+), &mut [$(&mut options.$field),+])?;
                Ok(options)
            }

            fn merge(&mut self, over: &Self) {
                $(super::setting::merge_field(&mut self.$field, &over.$field);)+
            }

            #[cfg(not(target_arch = "wasm32"))]
            fn typescript() -> String {
                stringify!($name).to_owned()
            }
        }

        #[cfg(not(target_arch = "wasm32"))]
        impl $name {
            pub(super) fn declaration() -> String {
                use super::setting::doc_comment;
                let fields = [$(format!(
                    "{}  {}?: {} | undefined;\n",
                    doc_comment("  ", &[$($field_doc),*]),
                    $key,
                    options!(@type $type $(, $typescript)?),
                )),+];
                format!("{}export interface {} {{\n{}}}\n", doc_comment("", &[$($doc),*]), stringify!($name), fields.concat())
            }
        }
    };
    (@list $first:literal $($rest:literal)*) => { concat!($first $(, ", ", $rest)*) };
    (@type $type:ty) => { <$type as super::Setting>::typescript() };
    (@type $type:ty, $typescript:literal) => { $typescript };
}

/// Declares how an option with a single value is read, and what to say when it cannot be.
macro_rules! scalar {
    ($type:ty, $typescript:literal, $accepted:literal, $read:expr) => {
        impl super::Setting for $type {
            fn read(value: &Value) -> Result<Self, super::Mistake> {
                let read: fn(&Value) -> Option<Self> = $read;
                read(value).ok_or_else(|| super::Mistake::expected($accepted))
            }

            #[cfg(not(target_arch = "wasm32"))]
            fn typescript() -> String {
                $typescript.to_owned()
            }
        }
    };
}
