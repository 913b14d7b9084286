//! The wrapper that `lru_cache` and `cache` return. Its dict is in order of use, the stalest entry first.

use std::cell::Cell;

use crate::prelude::*;
use crate::types::dict::Entry;
use crate::types::str::StrData;

pub struct CacheData {
    function: Value,
    results: Dict,
    max_size: Option<usize>,
    is_typed: bool,
    hits: Cell<u64>,
    misses: Cell<u64>,
    /// Makes what `cache_info` returns from its four figures.
    make_info: Value,
}

type Cache = Ref<CacheData>;

payload!(CacheData, CACHE, trace: function, results, make_info);

py_type! {
    /// A function that remembers its results.
    pub static CACHE: CacheData = "functools._lru_cache_wrapper" {
        flags: HAS_DICT | BINDS_SELF,
        methods: [METHODS],
        slots: { call: Cache::call, descriptor_get: super::bind },
    }
}

impl Cache {
    #[inline]
    fn key(&self, args: Args) -> PyResult {
        let is_simple = |value: &Value| value.as_pooled().is_some() || value.exact::<StrData>().is_some();
        if args.names.is_empty() && !self.is_typed {
            return match args.values {
                [only] if is_simple(only) || only.ty().is(&crate::types::int::INT) => Ok(only.clone()),
                values => Ok(Tuple::from_slice(values)?.into()),
            };
        }
        // No script can pass a missing value, so one parts the values from the names.
        let Args { values, names } = args;
        let typed = values.len() + if names.is_empty() { 0 } else { 1 + names.len() };
        let part = |index: usize| match index.checked_sub(values.len()) {
            None => values[index].clone(),
            Some(_) if index >= typed => values[index - typed].ty().to_value(),
            Some(0) => Value::MISSING,
            Some(after) => names[after - 1].clone(),
        };
        Ok(Tuple::from_fn(typed + if self.is_typed { values.len() } else { 0 }, part)?.into())
    }

    fn call(&self, args: Args) -> PyResult {
        if self.max_size == Some(0) {
            self.misses.update(|misses| misses + 1);
            return self.function.call_with(args);
        }
        let key = self.key(args)?;
        let hash = key.hash()?;
        if let Some(number) = self.results.find(hash, &key)? {
            self.hits.update(|hits| hits + 1);
            let mut table = self.results.table.borrow_mut();
            let result = table.entries()[number].value.clone();
            return self.max_size.map_or(Ok(()), |_| table.move_to_back(number)).map(|()| result);
        }
        self.misses.update(|misses| misses + 1);
        let result = self.function.call_with(args)?;
        // The call may have stored this very key.
        if self.results.find(hash, &key)?.is_none() {
            let mut table = self.results.table.borrow_mut();
            if Some(table.len()) == self.max_size {
                table.pop_first();
            }
            table.append(Entry { hash, key, value: result.clone() })?;
        }
        Ok(result)
    }
}

methods! { static METHODS;
    /// Remember the last `maxsize` results of a function, or all of them for `None`.
    fn __new__(class: &Type, user_function: Value, maxsize: Option<isize>, typed: bool, make_info: Value) -> Cache {
        if !user_function.is_callable() {
            raise!(TYPE_ERROR, "the first argument must be callable");
        }
        let (max_size, (hits, misses)) = (maxsize.map(|size| size.max(0) as usize), Default::default());
        let (function, results) = (user_function, Dict::new());
        Ok(Ref::alloc_as(class, CacheData { function, results, max_size, is_typed: typed, hits, misses, make_info }))
    }

    /// The hits and misses so far, the bound, and the number of results kept.
    fn cache_info(cache: &Cache) -> Value {
        let (hits, misses) = (cache.hits.get(), cache.misses.get());
        cache.make_info.call(&[hits.into(), misses.into(), cache.max_size.into(), cache.results.len().into()])
    }

    /// Forget the results and the figures.
    fn cache_clear(cache: &Cache) {
        cache.results.table.borrow_mut().clear();
        cache.hits.set(0);
        cache.misses.set(0);
        Ok(())
    }

    /// The name that stands for the function.
    fn __reduce__(cache: &Value) -> Value { cache.get_attr(name!("__qualname__")) }
    /// The function itself, as for any function.
    fn __copy__(cache: &Cache) -> &Cache { Ok(cache) }
    /// The function itself, as for any function.
    fn __deepcopy__(cache: &Cache, _memo: &Value, /) -> &Cache { Ok(cache) }
}
