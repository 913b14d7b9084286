//! The methods that `str`, `bytes` and `bytearray` have in common.

/// Declare a module `shared` whose `METHODS` are those for the [`Text`](super::Text) type `$T`.
macro_rules! text_methods {
    ($T:ident) => { mod shared {
        use super::$T;
        use $crate::prelude::*;
        use $crate::types::format::Align;
        use $crate::types::text::search::{self, End, Window};
        use $crate::types::text::{Text, case, edit, split};
        use $crate::types::unicode::{self, Case};

        methods! { pub static METHODS;
            /// The first index of `sub` between `start` and `end`, or -1.
            #[intrinsic(Pure)]
            fn find(text: &$T, sub: &Value, start?: &Value, end?: &Value, /) -> isize {
                search::find(text, sub, Window::new(start, end)?, End::Front, "find").map(search::or_minus_one)
            }

            /// The last index of `sub` between `start` and `end`, or -1.
            #[intrinsic(Pure)]
            fn rfind(text: &$T, sub: &Value, start?: &Value, end?: &Value, /) -> isize {
                search::find(text, sub, Window::new(start, end)?, End::Back, "rfind").map(search::or_minus_one)
            }

            /// As `find`, but raise `ValueError` if `sub` is not there.
            #[intrinsic(Pure)]
            fn index(text: &$T, sub: &Value, start?: &Value, end?: &Value, /) -> usize {
                search::or_error::<$T>(search::find(text, sub, Window::new(start, end)?, End::Front, "index")?)
            }

            /// As `rfind`, but raise `ValueError` if `sub` is not there.
            #[intrinsic(Pure)]
            fn rindex(text: &$T, sub: &Value, start?: &Value, end?: &Value, /) -> usize {
                search::or_error::<$T>(search::find(text, sub, Window::new(start, end)?, End::Back, "rindex")?)
            }

            /// How often `sub` occurs between `start` and `end`, without overlaps.
            #[intrinsic(Pure)]
            fn count(text: &$T, sub: &Value, start?: &Value, end?: &Value, /) -> usize {
                search::count(text, sub, Window::new(start, end)?)
            }

            /// Whether the text starts with `prefix`, or with any in a tuple of them.
            #[intrinsic(Pure)]
            fn startswith(text: &$T, prefix: &Value, start?: &Value, end?: &Value, /) -> bool {
                search::has_affix(text, prefix, Window::new(start, end)?, End::Front)
            }

            /// Whether the text ends with `suffix`, or with any in a tuple of them.
            #[intrinsic(Pure)]
            fn endswith(text: &$T, suffix: &Value, start?: &Value, end?: &Value, /) -> bool {
                search::has_affix(text, suffix, Window::new(start, end)?, End::Back)
            }

            /// The parts between each `sep`, or between runs of whitespace, cutting at most `maxsplit` times.
            #[intrinsic(Pure)]
            fn split(text: &$T, /, sep: Option<&Value> = None, maxsplit: isize = -1) -> List {
                split::split(text, sep, split::limit_of(maxsplit), End::Front)
            }

            /// As `split`, cutting from the right.
            #[intrinsic(Pure)]
            fn rsplit(text: &$T, /, sep: Option<&Value> = None, maxsplit: isize = -1) -> List {
                split::split(text, sep, split::limit_of(maxsplit), End::Back)
            }

            /// The lines, with their endings if `keepends` is true.
            fn splitlines(text: &$T, /, keepends: bool = false) -> List { split::lines(text, keepends) }

            /// What comes before the first `sep`, that `sep`, and what comes after.
            #[intrinsic(Pure)]
            fn partition(text: &$T, sep: &Value, /) -> ($T, $T, $T) { split::partition(text, sep, End::Front) }

            /// What comes before the last `sep`, that `sep`, and what comes after.
            #[intrinsic(Pure)]
            fn rpartition(text: &$T, sep: &Value, /) -> ($T, $T, $T) { split::partition(text, sep, End::Back) }

            /// The items of an iterable, one after another, with this text between them.
            #[intrinsic(Join)]
            fn join(text: &$T, iterable: &Value, /) -> $T { split::join(text, iterable) }

            /// The text without any of `chars`, or without whitespace, at either end.
            #[intrinsic(Pure)]
            fn strip(text: &$T, chars: Option<&Value> = None, /) -> $T { split::strip(text, chars, None) }

            /// As `strip`, at the start only.
            #[intrinsic(Pure)]
            fn lstrip(text: &$T, chars: Option<&Value> = None, /) -> $T { split::strip(text, chars, Some(End::Front)) }

            /// As `strip`, at the end only.
            #[intrinsic(Pure)]
            fn rstrip(text: &$T, chars: Option<&Value> = None, /) -> $T { split::strip(text, chars, Some(End::Back)) }

            /// The text without `prefix`, if it starts with that.
            fn removeprefix(text: &$T, prefix: &Value, /) -> $T { split::remove_affix(text, prefix, End::Front) }

            /// The text without `suffix`, if it ends with that.
            fn removesuffix(text: &$T, suffix: &Value, /) -> $T { split::remove_affix(text, suffix, End::Back) }

            /// The text with `new` in place of each `old`, or of the first `count` of them.
            #[intrinsic(Pure)]
            fn replace(text: &$T, old: &Value, new: &Value, /, count: isize = -1) -> $T {
                edit::replace(text, old, new, split::limit_of(count))
            }

            /// The text padded on the right to `width`.
            #[intrinsic(Pure)]
            fn ljust(text: &$T, width: isize, fillchar?: &Value, /) -> $T {
                edit::pad(text, width, fillchar, Align::Left, "ljust")
            }

            /// The text padded on the left to `width`.
            #[intrinsic(Pure)]
            fn rjust(text: &$T, width: isize, fillchar?: &Value, /) -> $T {
                edit::pad(text, width, fillchar, Align::Right, "rjust")
            }

            /// The text padded on both sides to `width`.
            fn center(text: &$T, width: isize, fillchar?: &Value, /) -> $T {
                edit::pad(text, width, fillchar, Align::Center, "center")
            }

            /// The text padded to `width` with zeros, which go after any sign.
            #[intrinsic(Pure)]
            fn zfill(text: &$T, width: isize, /) -> $T { edit::pad(text, width, None, Align::Inside, "zfill") }

            /// The text with each tab replaced by spaces up to the next multiple of `tabsize`.
            fn expandtabs(text: &$T, /, tabsize: isize = 8) -> $T { edit::expand_tabs(text, tabsize) }

            /// The text in lower case.
            #[intrinsic(Pure)]
            fn lower(text: &$T) -> $T { case::lower(text) }

            /// The text in upper case.
            #[intrinsic(Pure)]
            fn upper(text: &$T) -> $T { case::upper(text) }

            /// The text with a capital first, and the rest in lower case.
            fn capitalize(text: &$T) -> $T { case::capitalize(text) }

            /// The text with each run of letters capitalized.
            fn title(text: &$T) -> $T { case::title(text) }

            /// The text with upper and lower case exchanged.
            fn swapcase(text: &$T) -> $T { case::swap(text) }

            /// Whether there are cased letters, and all are lower case.
            #[intrinsic(TextTest)]
            fn islower(text: &$T) -> bool { Ok(case::is_all_in(text, Case::Lower)) }

            /// Whether there are cased letters, and all are upper case.
            #[intrinsic(TextTest)]
            fn isupper(text: &$T) -> bool { Ok(case::is_all_in(text, Case::Upper)) }

            /// Whether there are cased letters, and each run of them is capitalized.
            #[intrinsic(TextTest)]
            fn istitle(text: &$T) -> bool { Ok(case::is_title(text)) }

            /// Whether the text is all letters, and not empty.
            #[intrinsic(TextTest)]
            fn isalpha(text: &$T) -> bool { Ok(case::all(text, u8::is_ascii_alphabetic, unicode::is_alpha)) }

            /// Whether the text is all letters and numerals, and not empty.
            #[intrinsic(TextTest)]
            fn isalnum(text: &$T) -> bool { Ok(case::all(text, u8::is_ascii_alphanumeric, unicode::is_alphanumeric)) }

            /// Whether the text is all digits, and not empty.
            #[intrinsic(TextTest)]
            fn isdigit(text: &$T) -> bool { Ok(case::all(text, u8::is_ascii_digit, unicode::is_digit)) }

            /// Whether the text is all whitespace, and not empty.
            #[intrinsic(TextTest)]
            fn isspace(text: &$T) -> bool { Ok(case::all(text, |&byte| $T::is_space(byte.into()), unicode::is_space)) }

            /// Whether the text has nothing but ASCII.
            #[intrinsic(TextTest)]
            fn isascii(text: &$T) -> bool { Ok(if $T::IS_STR { !text.is_wide() } else { text.view().is_ascii() }) }
        }
    }};
}

pub(crate) use text_methods;
