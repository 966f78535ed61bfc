use serde::{Serialize, Serializer, ser};

use super::{ESCAPE, Exact, Special};

/// A serialiser, or one of its helpers, that passes on everything but what text would spoil.
///
/// `IN_SOME` is for a value that JSON writes in the place of the `Some` around it.
pub(super) struct Text<S, const IN_SOME: bool = false>(pub(super) S);

struct Inner<T, const IN_SOME: bool>(T);

impl<T: Serialize, const IN_SOME: bool> Serialize for Inner<T, IN_SOME> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Text::<S, IN_SOME>(serializer))
    }
}

macro_rules! pass_on {
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {$(
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument),*)
        }
    )*};
}

macro_rules! nulls {
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {$(
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            match IN_SOME {
                true => Err(ser::Error::custom(
                    "a `Some` that holds `None` or a unit would come back from text as `None`",
                )),
                false => self.0.$method($($argument),*),
            }
        }
    )*};
}

macro_rules! wrap_value {
    ($($method:ident($($argument:ident: $type:ty),*), $in_some:tt;)*) => {$(
        fn $method<T>(self, $($argument: $type,)* value: &T) -> Result<S::Ok, S::Error>
        where
            T: Serialize + ?Sized,
        {
            self.0.$method($($argument,)* &Inner::<_, $in_some>(value))
        }
    )*};
}

macro_rules! wrap_helper {
    ($($method:ident($($argument:ident: $type:ty),*) -> $helper:ident;)*) => {$(
        type $helper = Text<S::$helper>;

        fn $method(self, $($argument: $type),*) -> Result<Self::$helper, S::Error> {
            self.0.$method($($argument),*).map(Text)
        }
    )*};
}

type Name = &'static str;

impl<S: Serializer, const IN_SOME: bool> Serializer for Text<S, IN_SOME> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_f32(self, value: f32) -> Result<S::Ok, S::Error> {
        if !value.is_finite() {
            return self.0.serialize_str(&Special::F32(value).spell());
        }
        // Readers parse an `f64` and narrow it, and rounding twice can miss by a bit.
        match format!("{value:e}").parse::<f64>() {
            // The same digits, spelt as an `f64`: `arbitrary_precision` takes no other for a float.
            Ok(wide) if wide as f32 == value => self.0.serialize_f64(wide),
            _ => self.0.serialize_f64(value.into()),
        }
    }

    fn serialize_f64(self, value: f64) -> Result<S::Ok, S::Error> {
        match value.is_finite() {
            true => self.0.serialize_f64(value),
            false => self.0.serialize_str(&Special::F64(value).spell()),
        }
    }

    fn serialize_str(self, text: &str) -> Result<S::Ok, S::Error> {
        match text.starts_with(ESCAPE) || Special::parse(text).is_some() {
            true => self.0.serialize_str(&format!("{ESCAPE}{text}")),
            false => self.0.serialize_str(text),
        }
    }

    pass_on! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_i128(value: i128);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_u128(value: u128);
        serialize_char(value: char);
        serialize_bytes(value: &[u8]);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    nulls! {
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: Name);
    }

    wrap_value! {
        serialize_some(), true;
        serialize_newtype_struct(name: Name), IN_SOME;
        serialize_newtype_variant(name: Name, index: u32, variant: Name), false;
    }

    wrap_helper! {
        serialize_seq(len: Option<usize>) -> SerializeSeq;
        serialize_tuple(len: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize)
            -> SerializeTupleVariant;
        serialize_map(len: Option<usize>) -> SerializeMap;
        serialize_struct(name: Name, len: usize) -> SerializeStruct;
        serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize)
            -> SerializeStructVariant;
    }
}

macro_rules! helpers {
    ($($helper:ident { $($method:ident($($key:ident)?)),* })*) => {$(
        impl<S: ser::$helper> ser::$helper for Text<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T>(&mut self, $($key: Name,)? value: &T) -> Result<(), S::Error>
            where
                T: Serialize + ?Sized,
            {
                self.0.$method($($key,)? &Exact(value))
            })*

            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

helpers! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}
