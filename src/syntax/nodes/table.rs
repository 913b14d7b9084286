//! Every kind of node and its fields, in the notation of the language reference.

use std::sync::LazyLock;

/// A row is a class, its fields if it has any, whether its nodes have a place in the source, and its subclasses.
macro_rules! nodes {
    ($($base:ident $($base_fields:literal)?, $has_place:literal { $($kind:ident $($fields:literal)?),* $(,)? })*) => {
        #[allow(non_camel_case_types, clippy::enum_variant_names)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($base, $($kind,)*)*
        }

        impl Kind {
            /// Each at the index of its discriminant, and after its base.
            pub const ALL: &[Kind] = &[$(Kind::$base, $(Kind::$kind,)*)*];

            /// The name, the fields, the base, and whether it has a place.
            fn row(self) -> &'static (&'static str, &'static str, Option<Kind>, bool) {
                static ROWS: &[(&str, &str, Option<Kind>, bool)] = &[$(
                    (stringify!($base), concat!($($base_fields)?), None, $has_place),
                    $((stringify!($kind), concat!($($fields)?), Some(Kind::$base), $has_place),)*
                )*];
                &ROWS[self as usize]
            }
        }
    };
}

nodes! {
    r#mod, false {
        Module "stmt* body, type_ignore* type_ignores",
        Interactive "stmt* body",
        Expression "expr body",
        FunctionType "expr* argtypes, expr returns",
    }
    stmt, true {
        FunctionDef "identifier name, arguments args, stmt* body, expr* decorator_list, expr? returns, \
            string? type_comment, type_param* type_params",
        AsyncFunctionDef "identifier name, arguments args, stmt* body, expr* decorator_list, expr? returns, \
            string? type_comment, type_param* type_params",
        ClassDef "identifier name, expr* bases, keyword* keywords, stmt* body, expr* decorator_list, \
            type_param* type_params",
        Return "expr? value",
        Delete "expr* targets",
        Assign "expr* targets, expr value, string? type_comment",
        TypeAlias "expr name, type_param* type_params, expr value",
        AugAssign "expr target, operator op, expr value",
        AnnAssign "expr target, expr annotation, expr? value, int simple",
        For "expr target, expr iter, stmt* body, stmt* orelse, string? type_comment",
        AsyncFor "expr target, expr iter, stmt* body, stmt* orelse, string? type_comment",
        While "expr test, stmt* body, stmt* orelse",
        If "expr test, stmt* body, stmt* orelse",
        With "withitem* items, stmt* body, string? type_comment",
        AsyncWith "withitem* items, stmt* body, string? type_comment",
        Match "expr subject, match_case* cases",
        Raise "expr? exc, expr? cause",
        Try "stmt* body, excepthandler* handlers, stmt* orelse, stmt* finalbody",
        TryStar "stmt* body, excepthandler* handlers, stmt* orelse, stmt* finalbody",
        Assert "expr test, expr? msg",
        Import "alias* names",
        ImportFrom "identifier? module, alias* names, int? level",
        Global "identifier* names",
        Nonlocal "identifier* names",
        Expr "expr value",
        Pass,
        Break,
        Continue,
    }
    expr, true {
        BoolOp "boolop op, expr* values",
        NamedExpr "expr target, expr value",
        BinOp "expr left, operator op, expr right",
        UnaryOp "unaryop op, expr operand",
        Lambda "arguments args, expr body",
        IfExp "expr test, expr body, expr orelse",
        Dict "expr?* keys, expr* values",
        Set "expr* elts",
        ListComp "expr elt, comprehension* generators",
        SetComp "expr elt, comprehension* generators",
        DictComp "expr key, expr value, comprehension* generators",
        GeneratorExp "expr elt, comprehension* generators",
        Await "expr value",
        Yield "expr? value",
        YieldFrom "expr value",
        Compare "expr left, cmpop* ops, expr* comparators",
        Call "expr func, expr* args, keyword* keywords",
        FormattedValue "expr value, int conversion, expr? format_spec",
        Interpolation "expr value, constant str, int conversion, expr? format_spec",
        JoinedStr "expr* values",
        TemplateStr "expr* values",
        Constant "constant value, string? kind",
        Attribute "expr value, identifier attr, expr_context ctx",
        Subscript "expr value, expr slice, expr_context ctx",
        Starred "expr value, expr_context ctx",
        Name "identifier id, expr_context ctx",
        List "expr* elts, expr_context ctx",
        Tuple "expr* elts, expr_context ctx",
        Slice "expr? lower, expr? upper, expr? step",
    }
    expr_context, false { Load, Store, Del }
    boolop, false { And, Or }
    operator, false { Add, Sub, Mult, MatMult, Div, Mod, Pow, LShift, RShift, BitOr, BitXor, BitAnd, FloorDiv }
    unaryop, false { Invert, Not, UAdd, USub }
    cmpop, false { Eq, NotEq, Lt, LtE, Gt, GtE, Is, IsNot, In, NotIn }
    comprehension "expr target, expr iter, expr* ifs, int is_async", false {}
    excepthandler, true {
        ExceptHandler "expr? type, identifier? name, stmt* body",
    }
    arguments "arg* posonlyargs, arg* args, arg? vararg, arg* kwonlyargs, expr?* kw_defaults, arg? kwarg, expr* defaults", false {}
    arg "identifier arg, expr? annotation, string? type_comment", true {}
    keyword "identifier? arg, expr value", true {}
    alias "identifier name, identifier? asname", true {}
    withitem "expr context_expr, expr? optional_vars", false {}
    match_case "pattern pattern, expr? guard, stmt* body", false {}
    pattern, true {
        MatchValue "expr value",
        MatchSingleton "constant value",
        MatchSequence "pattern* patterns",
        MatchMapping "expr* keys, pattern* patterns, identifier? rest",
        MatchClass "expr cls, pattern* patterns, identifier* kwd_attrs, pattern* kwd_patterns",
        MatchStar "identifier? name",
        MatchAs "pattern? pattern, identifier? name",
        MatchOr "pattern* patterns",
    }
    type_ignore, false {
        TypeIgnore "int lineno, string tag",
    }
    type_param, true {
        TypeVar "identifier name, expr? bound, expr? default_value",
        ParamSpec "identifier name, expr? default_value",
        TypeVarTuple "identifier name, expr? default_value",
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldType {
    Node(Kind),
    Identifier,
    String,
    Int,
    Constant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    One,
    Optional,
    Many,
}

pub struct NodeField {
    pub name: &'static str,
    pub ty: FieldType,
    pub count: Count,
}

impl NodeField {
    fn parse(declaration: &'static str) -> Option<NodeField> {
        let (ty, name) = declaration.split_once(' ')?;
        let count = match ty.bytes().last()? {
            b'*' => Count::Many,
            b'?' => Count::Optional,
            _ => Count::One,
        };
        let ty = match ty.trim_end_matches(['*', '?']) {
            "identifier" => FieldType::Identifier,
            "string" => FieldType::String,
            "int" => FieldType::Int,
            "constant" => FieldType::Constant,
            class => FieldType::Node(*Kind::ALL.iter().find(|kind| kind.base().is_none() && kind.name() == class)?),
        };
        Some(NodeField { name, ty, count })
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.row().0.strip_prefix("r#").unwrap_or(self.row().0)
    }

    /// Its fields as the table has them.
    pub fn declaration(self) -> &'static str {
        self.row().1
    }

    pub fn fields(self) -> &'static [NodeField] {
        static FIELDS: LazyLock<Vec<Vec<NodeField>>> = LazyLock::new(|| {
            Kind::ALL.iter().map(|kind| kind.declaration().split(", ").filter_map(NodeField::parse).collect()).collect()
        });
        &FIELDS[self as usize]
    }

    pub fn base(self) -> Option<Kind> {
        self.row().2
    }

    pub fn subclasses(self) -> &'static [Kind] {
        let later = &Kind::ALL[self as usize + 1..];
        &later[..later.iter().take_while(|kind| kind.base().is_some() && self.base().is_none()).count()]
    }

    pub fn has_place(self) -> bool {
        self.row().3
    }

    /// Whether all its nodes are alike.
    pub fn is_simple(self) -> bool {
        self.declaration().is_empty() && !self.has_place()
    }
}
