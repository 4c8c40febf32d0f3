//! A spec as YAML has it, before anything inside its values is parsed. The JSON Schema is generated from these types.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::document::refuse;

/// Defines a synthesizer for noisyn.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a spec, with keys such as `version` and `grammar`")]
#[schemars(title = "noisyn spec")]
pub(super) struct Spec {
    /// The version of this format, which is 1.
    #[schemars(with = "u32", range(min = 1, max = 1))]
    pub version: Text,
    /// One line that says what the spec is for.
    pub description: Option<String>,
    /// The name and type of each input, or one type to read all the data's columns as. Left out, any columns.
    pub inputs: Option<Form<Never, Entries<Text>>>,
    /// The type of the output: u1 to u64, i1 to i64, bits (of any width), bool, int, decimal, float, date, text, list
    /// or opaque. Left out, that of the data.
    pub output: Option<Text>,
    /// New operators, such as "lowest(a: u32) = a & -a".
    pub operators: Option<Vec<Text>>,
    /// The nonterminals with their rules. Programs derive from the first.
    pub grammar: Entries<Form<Vec<Rule>, Nonterminal>>,
    /// The most nodes that a program may have.
    pub max_nodes: Option<usize>,
    /// The loss of one row, in `predicted`, `expected` and the inputs.
    pub loss: Option<Text>,
    /// The cost of a sample, in mean(loss), sum(loss), median(loss), max(loss), quantile(loss, q), errors and rows.
    pub cost: Option<Text>,
    /// What makes a program complex, in nodes, instructions, depth, weight, bits and count(operator).
    pub regularizer: Option<Text>,
    /// How much the regularizer counts: a number, `auto`, or `cv` to cross-validate.
    pub lambda: Option<Text>,
    /// How far a float or decimal may be from the output and still be right. Left out, it follows how they are written.
    #[schemars(range(min = 0))]
    pub tolerance: Option<f64>,
    /// The noise bound: at most this many rows are wrong.
    pub max_errors: Option<usize>,
    /// The generator, by name or as { name: N, option: value }.
    pub generator: Option<Plugin>,
    /// The sampler, by name or as { name: N, option: value }.
    pub sampler: Option<Plugin>,
    /// The domain that supplies the cost, by name or as { name: N, option: value }.
    pub domain: Option<Plugin>,
    /// When to stop: `repeat`, `time`, { rounds: N } or { within: epsilon }.
    pub stop: Option<Form<Never, Stop>>,
}

pub(super) type Rule = Form<Never, WeightedRule>;
pub(super) type Plugin = Form<Never, Entries<Text>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Nonterminal {
    /// The type of its terms. Left out, it is inferred.
    pub r#type: Option<Text>,
    /// Its alternatives.
    pub rules: Vec<Rule>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WeightedRule {
    /// An expression in inputs, nonterminals, literals, `constant` and `input`.
    pub rule: Text,
    /// What the rule adds to a program's weight; it also scales the rule's bits. 1 by default.
    #[schemars(range(min = 0))]
    pub weight: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Stop {
    /// Stop after this many rounds.
    pub rounds: Option<usize>,
    /// Stop when a program repeats on a sample whose noise bound is at most this.
    pub within: Option<f64>,
}

/// A plain value, which YAML may have read as a number or a Boolean.
pub(super) struct Text(pub String);

/// A plain value, a list or a map. An untagged enum would lose the positions of mistakes inside it.
#[derive(JsonSchema)]
#[schemars(untagged, inline, description = "")]
pub(super) enum Form<L, M> {
    Plain(Text),
    List(L),
    Map(M),
}

/// A form that a value may not take.
pub(super) enum Never {}

/// A map that keeps its order.
pub(super) struct Entries<T>(pub Vec<(String, T)>);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Form::<Never, Never>::Plain(text) = Form::deserialize(deserializer)?;
        Ok(text)
    }
}

impl<'de> Deserialize<'de> for Never {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        let help = "put quotes around a value that holds `: `, or that starts with `- `, `[` or `{`";
        Err(refuse("YAML reads this as a list or a map, which cannot stand here", help))
    }
}

impl<'de, L: Deserialize<'de>, M: Deserialize<'de>> Deserialize<'de> for Form<L, M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader::<Self>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Reader::<Self>(PhantomData))
    }
}

struct Reader<T>(PhantomData<T>);

macro_rules! plain {
    ($($method:ident($scalar:ty) $format:literal),*) => {$(
        fn $method<E: de::Error>(self, scalar: $scalar) -> Result<Self::Value, E> {
            Ok(Form::Plain(Text(format!($format, scalar))))
        }
    )*};
}

impl<'de, L: Deserialize<'de>, M: Deserialize<'de>> Visitor<'de> for Reader<Form<L, M>> {
    type Value = Form<L, M>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    plain!(visit_str(&str) "{}", visit_bool(bool) "{}", visit_f64(f64) "{:?}");
    plain!(visit_i64(i64) "{}", visit_u64(u64) "{}", visit_i128(i128) "{}", visit_u128(u128) "{}");

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Err(refuse("a value is missing here", "write one, in quotes if it starts with `&`, `#` or `~`"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        L::deserialize(SeqAccessDeserializer::new(items)).map(Form::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        M::deserialize(MapAccessDeserializer::new(entries)).map(Form::Map)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Reader<Entries<T>> {
    type Value = Entries<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map from names to values")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Entries)
    }
}

macro_rules! inline_schema {
    ($($ty:ident $(<$item:ident>)? => |$generator:pat_param| $schema:expr;)*) => {$(
        impl $(<$item: JsonSchema>)? JsonSchema for $ty $(<$item>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($ty).into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    )*};
}

inline_schema! {
    Text => |_| json_schema!({ "type": ["string", "number", "boolean"] });
    Never => |_| false.into();
    Entries<T> => |generator| BTreeMap::<String, T>::json_schema(generator);
}
