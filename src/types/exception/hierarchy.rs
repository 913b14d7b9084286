//! The built-in exception classes.

use super::{ExceptionData, base, group, kinds, os};
use crate::object::{StaticType, py_type};

macro_rules! exceptions {
    ($(#[doc = $doc:literal] $class:ident = $name:literal: $base:ident $({ $($parts:tt)* })?;)*) => {
        py_type! {$(
            #[doc = $doc]
            pub static $class: ExceptionData = $name { base: $base, flags: SUBCLASSABLE, $($($parts)*)? }
        )*}

        pub static ALL: &[&StaticType] = &[&BASE_EXCEPTION, $(&$class),*];
    };
}

py_type! {
    /// The root of all exceptions.
    pub static BASE_EXCEPTION: ExceptionData = "BaseException" {
        flags: SUBCLASSABLE | HAS_DICT,
        methods: [base::METHODS],
        slots: { str: base::to_str, repr: base::repr },
    }
}

exceptions! {
    /// Several exceptions, raised as one.
    BASE_EXCEPTION_GROUP = "BaseExceptionGroup": BASE_EXCEPTION {
        methods: [group::METHODS, crate::types::generic::SUBSCRIPT],
        members: ["message", "exceptions"],
        slots: { str: group::to_str, repr: group::repr },
    };
    /// A group that is an `Exception`, as all its members are.
    EXCEPTION_GROUP = "ExceptionGroup": BASE_EXCEPTION_GROUP;
    /// Raised inside a generator that is being closed.
    GENERATOR_EXIT = "GeneratorExit": BASE_EXCEPTION;
    /// Ctrl-C was pressed.
    KEYBOARD_INTERRUPT = "KeyboardInterrupt": BASE_EXCEPTION;
    /// A request to end the program.
    SYSTEM_EXIT = "SystemExit": BASE_EXCEPTION {
        methods: [kinds::SYSTEM_EXIT],
        members: ["code"],
    };
    /// The base of every error that a program is expected to catch.
    EXCEPTION = "Exception": BASE_EXCEPTION;
    /// The base of errors in arithmetic.
    ARITHMETIC_ERROR = "ArithmeticError": EXCEPTION;
    /// A floating-point operation failed.
    FLOATING_POINT_ERROR = "FloatingPointError": ARITHMETIC_ERROR;
    /// A number is too large for what is done with it.
    OVERFLOW_ERROR = "OverflowError": ARITHMETIC_ERROR;
    /// The divisor is zero.
    ZERO_DIVISION_ERROR = "ZeroDivisionError": ARITHMETIC_ERROR;
    /// An `assert` statement failed.
    ASSERTION_ERROR = "AssertionError": EXCEPTION;
    /// An attribute cannot be read or set.
    ATTRIBUTE_ERROR = "AttributeError": EXCEPTION {
        methods: [kinds::attribute_error::METHODS],
        members: ["name", "obj"],
    };
    /// A buffer cannot be used in that way.
    BUFFER_ERROR = "BufferError": EXCEPTION;
    /// The input ended too early.
    EOF_ERROR = "EOFError": EXCEPTION;
    /// A module, or a name in it, cannot be imported.
    IMPORT_ERROR = "ImportError": EXCEPTION {
        methods: [kinds::import_error::METHODS],
        members: ["msg", "name", "path", "name_from"],
        slots: { str: kinds::import_error::to_str },
    };
    /// There is no module of that name.
    MODULE_NOT_FOUND_ERROR = "ModuleNotFoundError": IMPORT_ERROR;
    /// The base of errors about a key or an index.
    LOOKUP_ERROR = "LookupError": EXCEPTION;
    /// An index is out of range.
    INDEX_ERROR = "IndexError": LOOKUP_ERROR;
    /// A key is not in the mapping.
    KEY_ERROR = "KeyError": LOOKUP_ERROR {
        slots: { str: kinds::key_error_to_str },
    };
    /// Memory ran out.
    MEMORY_ERROR = "MemoryError": EXCEPTION;
    /// A variable has no value.
    NAME_ERROR = "NameError": EXCEPTION {
        methods: [kinds::name_error::METHODS],
        members: ["name"],
    };
    /// A local variable has no value.
    UNBOUND_LOCAL_ERROR = "UnboundLocalError": NAME_ERROR;
    /// The operating system refused.
    OS_ERROR = "OSError": EXCEPTION {
        methods: [os::METHODS],
        members: ["errno", "strerror", "filename", "filename2"],
        slots: { str: os::to_str },
    };
    /// The operation would block.
    BLOCKING_IO_ERROR = "BlockingIOError": OS_ERROR;
    /// An operation on a child process failed.
    CHILD_PROCESS_ERROR = "ChildProcessError": OS_ERROR;
    /// The base of errors about a connection.
    CONNECTION_ERROR = "ConnectionError": OS_ERROR;
    /// The other end of the pipe is closed.
    BROKEN_PIPE_ERROR = "BrokenPipeError": CONNECTION_ERROR;
    /// The connection was aborted.
    CONNECTION_ABORTED_ERROR = "ConnectionAbortedError": CONNECTION_ERROR;
    /// The connection was refused.
    CONNECTION_REFUSED_ERROR = "ConnectionRefusedError": CONNECTION_ERROR;
    /// The connection was reset.
    CONNECTION_RESET_ERROR = "ConnectionResetError": CONNECTION_ERROR;
    /// The file exists already.
    FILE_EXISTS_ERROR = "FileExistsError": OS_ERROR;
    /// There is no such file.
    FILE_NOT_FOUND_ERROR = "FileNotFoundError": OS_ERROR;
    /// A signal interrupted the operation.
    INTERRUPTED_ERROR = "InterruptedError": OS_ERROR;
    /// A file was wanted, and this is a folder.
    IS_A_DIRECTORY_ERROR = "IsADirectoryError": OS_ERROR;
    /// A folder was wanted, and this is not one.
    NOT_A_DIRECTORY_ERROR = "NotADirectoryError": OS_ERROR;
    /// The operation is not allowed.
    PERMISSION_ERROR = "PermissionError": OS_ERROR;
    /// There is no such process.
    PROCESS_LOOKUP_ERROR = "ProcessLookupError": OS_ERROR;
    /// The operation took too long.
    TIMEOUT_ERROR = "TimeoutError": OS_ERROR;
    /// The object referred to is gone.
    REFERENCE_ERROR = "ReferenceError": EXCEPTION;
    /// An error that fits no other class.
    RUNTIME_ERROR = "RuntimeError": EXCEPTION;
    /// A subclass should have provided this.
    NOT_IMPLEMENTED_ERROR = "NotImplementedError": RUNTIME_ERROR;
    /// That cannot be done while the interpreter shuts down.
    PYTHON_FINALIZATION_ERROR = "PythonFinalizationError": RUNTIME_ERROR;
    /// Calls or data are nested too deeply.
    RECURSION_ERROR = "RecursionError": RUNTIME_ERROR;
    /// An asynchronous iterator has no more items.
    STOP_ASYNC_ITERATION = "StopAsyncIteration": EXCEPTION;
    /// An iterator has no more items.
    STOP_ITERATION = "StopIteration": EXCEPTION {
        methods: [kinds::STOP_ITERATION],
        members: ["value"],
    };
    /// The source is not valid Python.
    SYNTAX_ERROR = "SyntaxError": EXCEPTION {
        methods: [kinds::syntax_error::METHODS],
        members: ["msg", "filename", "lineno", "offset", "text", "end_lineno", "end_offset", "print_file_and_line"],
        slots: { str: kinds::syntax_error::to_str },
    };
    /// The source could still become valid, if more lines followed.
    INCOMPLETE_INPUT_ERROR = "_IncompleteInputError": SYNTAX_ERROR;
    /// A line is indented wrongly.
    INDENTATION_ERROR = "IndentationError": SYNTAX_ERROR;
    /// Tabs and spaces are mixed so that the indentation is unclear.
    TAB_ERROR = "TabError": INDENTATION_ERROR;
    /// The interpreter itself went wrong.
    SYSTEM_ERROR = "SystemError": EXCEPTION;
    /// A value is of the wrong type.
    TYPE_ERROR = "TypeError": EXCEPTION;
    /// A value is of the right type, but cannot be used.
    VALUE_ERROR = "ValueError": EXCEPTION;
    /// The base of errors in encoding and decoding text.
    UNICODE_ERROR = "UnicodeError": VALUE_ERROR;
    /// Bytes are not valid in their encoding.
    UNICODE_DECODE_ERROR = "UnicodeDecodeError": UNICODE_ERROR {
        methods: [kinds::unicode_error::DECODE],
        members: ["encoding", "object", "start", "end", "reason"],
        slots: { str: kinds::unicode_error::to_str },
    };
    /// An encoding lacks a character of the text.
    UNICODE_ENCODE_ERROR = "UnicodeEncodeError": UNICODE_ERROR {
        methods: [kinds::unicode_error::ENCODE],
        members: ["encoding", "object", "start", "end", "reason"],
        slots: { str: kinds::unicode_error::to_str },
    };
    /// A character cannot be translated.
    UNICODE_TRANSLATE_ERROR = "UnicodeTranslateError": UNICODE_ERROR {
        methods: [kinds::unicode_error::TRANSLATE],
        members: ["encoding", "object", "start", "end", "reason"],
        slots: { str: kinds::unicode_error::to_str },
    };
    /// The base of all warnings.
    WARNING = "Warning": EXCEPTION;
    /// A warning about bytes used as text.
    BYTES_WARNING = "BytesWarning": WARNING;
    /// A warning, for developers, about a feature that will go.
    DEPRECATION_WARNING = "DeprecationWarning": WARNING;
    /// A warning about an encoding that was left to the default.
    ENCODING_WARNING = "EncodingWarning": WARNING;
    /// A warning, for users, about a feature that will change.
    FUTURE_WARNING = "FutureWarning": WARNING;
    /// A warning about an import.
    IMPORT_WARNING = "ImportWarning": WARNING;
    /// A warning about a feature that will be deprecated.
    PENDING_DEPRECATION_WARNING = "PendingDeprecationWarning": WARNING;
    /// A warning about a resource that was not released.
    RESOURCE_WARNING = "ResourceWarning": WARNING;
    /// A warning about doubtful behaviour.
    RUNTIME_WARNING = "RuntimeWarning": WARNING;
    /// A warning about doubtful syntax.
    SYNTAX_WARNING = "SyntaxWarning": WARNING;
    /// A warning about Unicode.
    UNICODE_WARNING = "UnicodeWarning": WARNING;
    /// A warning from a program's own code.
    USER_WARNING = "UserWarning": WARNING;
}
