//! Uses the prompt as a person would, through a pseudo-terminal, and checks the screen.

mod terminal;

use std::fs;

use terminal::Terminal;
use vt100::Color;

const UP: &str = "\x1b[A";
const LEFT: &str = "\x1b[D";
const RIGHT: &str = "\x1b[C";
const BACKSPACE: &str = "\x7f";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";

mod typing {
    use super::*;

    #[test]
    fn blocks_indent_and_dedent_themselves() {
        let mut prompt = Terminal::new();
        prompt.keys("def sign(n):\r").sees_at(">>> def sign(n):\n...", 8);
        prompt.keys("if n < 0:\r").sees_at("...     if n < 0:\n...", 12);
        prompt.keys("n = -1\r").sees_at("...         n = -1\n...", 12);
        prompt.keys("else:\r").sees_at("...     else:\n...", 12);
        prompt.keys("return 1\r").sees_at("...         return 1\n...", 8);
        prompt.keys("return n\r").sees_at("...     return n\n...", 4);
        prompt.keys("\r").sees("...     return n\n...\n>>>").enter("sign(-7), sign(7)", "(-1, 1)\n");
    }

    #[test]
    fn an_indent_can_be_typed_by_hand() {
        let mut prompt = Terminal::new();
        prompt.keys("if True:\r").sees_at("...", 8).keys("  x = 1\r").sees_at("...   x = 1\n...", 6);
        prompt.keys(BACKSPACE).sees_at("...", 4).keys("\t").sees_at("...", 8);
        prompt.keys(BACKSPACE).keys(BACKSPACE).sees_at("...   x = 1", 11);
    }

    #[test]
    fn a_closing_bracket_dedents() {
        let mut prompt = Terminal::new();
        prompt
            .keys("[\r")
            .sees_at("...", 8)
            .keys("1,\r")
            .sees_at("1,\n...", 8)
            .keys("]\r")
            .sees("...     1,\n... ]\n[1]\n>>>");
    }

    #[test]
    fn a_block_found_by_searching_runs_whole() {
        let mut prompt = Terminal::new();
        prompt
            .keys("if 1 < 2:\r    7\r\r")
            .sees("7\n>>>")
            .keys("\x12< 2\r")
            .sees("7\n>>> if 1 < 2:\n...     7\n7\n>>>");
    }

    #[test]
    fn a_string_is_not_indented() {
        let mut prompt = Terminal::new();
        prompt.keys("('''a:\r").sees_at("...", 4).keys("b''')\r").sees("'a:\\nb'\n>>>");
    }

    #[test]
    fn a_block_is_recalled_and_edited_whole() {
        let mut prompt = Terminal::new();
        prompt.keys("for n in 1, 2:\r    print(n)\r\r").sees("1\n2\n>>>");
        prompt.keys(UP).sees("2\n>>> for n in 1, 2:\n...     print(n)");
        prompt
            .keys(&format!("\x01{LEFT}{LEFT}, 3{RIGHT}{RIGHT}"))
            .sees_at(">>> for n in 1, 2, 3:\n...     print(n)", 4);
        prompt.keys("\x1b\r").sees("...     print(n)\n1\n2\n3\n>>>");
    }

    #[test]
    fn two_prompts_keep_each_others_history() {
        let state = tempfile::tempdir().unwrap();
        let (mut one, mut other) = (Terminal::with_history_in(state.path()), Terminal::with_history_in(state.path()));
        one.enter("'one\\n'", "'one\\n'\n");
        other.keys("if 1:\r    2\r\r").sees("2\n>>>");
        one.enter("3", "3\n");
        let stored = fs::read_to_string(state.path().join("puffadder/history")).unwrap();
        assert_eq!(stored, ">>> 'one\\n'\n>>> if 1:\n...     2\n>>> 3\n");
        let mut later = Terminal::with_history_in(state.path());
        later.keys(UP).sees(">>> 3").keys(UP).sees(">>> if 1:\n...     2");
    }

    #[test]
    fn history_is_searched_and_suggested() {
        let mut prompt = Terminal::new();
        prompt.enter("600 + 66", "666\n").enter("1", "1\n");
        prompt.keys("\x12+ 6").sees("600 + 66").keys("\r").sees("1\n>>> 600 + 66\n666\n>>>");
        prompt.keys("60").sees_at(">>> 600 + 66", 6);
        assert_eq!(prompt.colour(6), Color::Idx(8));
        prompt.keys("\r").sees(">>> 60\n60\n>>>");
        prompt.keys("600").keys(RIGHT).sees_at(">>> 600 + 66", 12);
    }

    #[test]
    fn tokens_are_coloured_as_they_are_typed() {
        let mut prompt = Terminal::new();
        prompt.keys("x if 1 else 'a' # b").sees_at("# b", 23);
        let colours = [4, 6, 9, 17, 22].map(|column| prompt.colour(column));
        assert_eq!(colours, [Color::Default, Color::Idx(12), Color::Idx(3), Color::Idx(2), Color::Idx(8)]);
    }

    #[test]
    fn tab_completes() {
        let mut prompt = Terminal::new();
        fs::write(prompt.home.path().join("puzzle.py"), "print('imported')").unwrap();
        prompt.enter("数字列 = [1]", "").enter("ages = {'Ann Lee': 3, 'Bo': [{17: 0}]}", "");
        prompt.enter("scale = lambda facade, /, *, factor: 0", "");
        for (typed, completed) in [
            ("whi", "while"),
            ("divm", "divmod"),
            ("数\t.app", "数字列.append"),
            ("'a'.upp", "'a'.upper"),
            ("import itert", "import itertools"),
            ("import puz", "import puzzle"),
            ("import os.pa", "import os.path"),
            ("from math import facto", "from math import factorial"),
            (":ins\tint.from_b", ":inspect int.from_bytes"),
            (":load puz", ":load puzzle.py"),
            ("ages['An", "ages['Ann Lee']"),
            ("ages[\"B", "ages[\"Bo\"]"),
            ("ages['Bo'][0][1", "ages['Bo'][0][17]"),
            ("ages[divm", "ages[divmod"),
            ("sorted(ages, ke", "sorted(ages, key="),
            ("print(1, len(ages), fl\tu", "print(1, len(ages), flush="),
            ("scale(2, fac", "scale(2, factor="),
        ] {
            prompt.keys(typed).keys("\t").sees(&format!(">>> {completed}")).keys("\x15").sees(">>>");
        }
        prompt.keys("is\t").sees("isinstance  issubclass\n>>> is");
    }

    #[test]
    fn tab_runs_none_of_the_users_code() {
        let mut prompt = Terminal::new();
        fs::write(prompt.home.path().join("random.py"), "print('ran' * 2)").unwrap();
        prompt.keys("class A:\r    __dir__ = __getattr__ = lambda *_: print('ran' * 2)\r").sees("* 2)\n...");
        prompt.keys("lazy = property(__dir__)\r\ra = A()\r");
        prompt
            .sees("a = A()\n>>>")
            .keys("a.la\t.\t;a.other.\t;from random import s\t#")
            .sees(">>> a.lazy.;a.other.;from random import s#");
        assert!(!prompt.text().contains("ranran"));
    }

    #[test]
    fn there_are_many_ways_out() {
        for (keys, status) in [("exit\r", 0), ("quit\r", 0), (CTRL_D, 0), ("exit(3)\r", 3), ("1\r\x04", 0)] {
            assert_eq!(Terminal::new().keys(keys).status().code(), Some(status));
        }
    }

    #[test]
    fn help_needs_no_brackets() {
        Terminal::new().keys("help\r").sees("Ctrl-R searches history.\n>>>").enter("help = 1", "").enter("help", "1\n");
    }

    #[test]
    fn output_without_a_line_break_stays() {
        Terminal::new().enter("print('half', end='')", "half\n");
    }

    #[test]
    fn output_and_errors_keep_their_order() {
        let line = "import sys; print(1); print(2, file=sys.stderr); print(3); sys.stderr.write('4\\n'); print(5)";
        Terminal::with(120, |command| command)
            .paste(&format!("exec({line:?})"))
            .keys("\r")
            .sees("\n1\n2\n3\n4\n5\n>>>");
    }

    #[test]
    fn input_reads_from_the_terminal() {
        Terminal::new().keys("input('name? ')\r").sees("\nname?").keys("Ada\r").sees("name? Ada\n'Ada'\n>>>");
    }

    #[test]
    fn wide_characters_wrap_on_a_narrow_screen() {
        let mut prompt = Terminal::with(40, |command| command);
        prompt.enter("0", "0\n").keys(&format!("len('{}')\r", "蛇".repeat(20)));
        prompt.sees(&format!(">>> 0\n0\n>>> len('{}\n{}')\n20\n>>>", "蛇".repeat(15), "蛇".repeat(5)));
    }

    #[test]
    fn a_dumb_terminal_gets_no_escapes() {
        let mut prompt = Terminal::with(80, |command| command.env("TERM", "dumb"));
        prompt.keys("def f():\r    x = 6\r\r    return x * 7\r\rf()\r").sees("42\n>>>");
        prompt.keys("1 / 0\r").sees("division by zero\n>>>");
        assert!(!prompt.raw.contains(&0x1b));
    }

    #[test]
    fn no_color_is_obeyed() {
        let mut prompt = Terminal::with(80, |command| command.env("NO_COLOR", "1"));
        prompt.keys("if 1:\r").sees_at("...", 8).keys("1 / 0\r\r").sees("division by zero\n>>>");
        let is_colour =
            |sequence: &str| sequence.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';').starts_with('m');
        assert!(!String::from_utf8_lossy(&prompt.raw).split("\x1b[").any(is_colour));
    }

    #[test]
    fn history_needs_no_writable_home() {
        Terminal::with(80, |command| command.env("HOME", "/dev/null"))
            .enter("6 * 7", "42\n")
            .keys(UP)
            .sees("42\n>>> 6 * 7");
    }
}

mod pasting {
    use super::*;

    /// Paste the text with brackets and without, and with each kind of line break.
    #[track_caller]
    fn pasted(text: &str, screen: &str) {
        Terminal::new().paste(text).keys("\r").sees(screen);
        for line_break in ["\r", "\n", "\r\n"] {
            Terminal::new().keys(&text.replace('\n', line_break)).sees(screen);
        }
    }

    #[test]
    fn blank_lines_inside_a_function() {
        pasted("def f():\n    x = 6\n\n\n    return x * 7\nf()\n", "...\n...\n...     return x * 7\n>>> f()\n42\n>>>");
    }

    #[test]
    fn a_common_indent() {
        pasted(
            "    if 1:\n        x = 2\n    else:\n        x = 3\n    x\n",
            "... else:\n...     x = 3\n>>> x\n2\n>>>",
        );
    }

    #[test]
    fn tabs() {
        pasted("\tif 1:\n\t\tx = 5\n\tx\n", ">>> x\n5\n>>>");
        pasted("x =\t'a\tb'\nx\n", ">>> x\n'a\\tb'\n>>>");
        pasted("for n in 1, 2:\n\tif n > 1:\n\t\tx = n\nx\n", ">>> x\n2\n>>>");
    }

    #[test]
    fn a_transcript() {
        pasted(
            ">>> 1 + 1\nold\n>>> def f():\n...     return 3\n...\n>>> f()\nold\n",
            "2\n>>> def f():\n...     return 3\n...\n>>> f()\n3\n>>>",
        );
    }

    #[test]
    fn each_expression_shows_its_value() {
        pasted(
            "1\n'''a\n\n b'''\n[2,\n3]\n",
            ">>> 1\n1\n>>> '''a\n...\n...  b'''\n'a\\n\\n b'\n>>> [2,\n... 3]\n[2, 3]\n>>>",
        );
    }

    #[test]
    fn decorators_comments_and_backslashes() {
        pasted("@str\n# why\ndef f():\n# here\n    pass\n1 + \\\n2\n", "...     pass\n>>> 1 + \\\n... 2\n3\n>>>");
    }

    #[test]
    fn an_error_loses_no_later_line() {
        pasted("1 +* 2\n1 / 0\n3\n", "ZeroDivisionError: division by zero\n>>> 3\n3\n>>>");
    }

    #[test]
    fn an_unfinished_line_waits() {
        Terminal::new().keys("1\r2 +").sees("1\n>>> 2 +").keys(" 3\r").sees("5\n>>>");
        Terminal::new().paste("1\n2 +").sees(">>> 1\n... 2 +").keys(" 3\r").sees(">>> 1\n1\n>>> 2 + 3\n5\n>>>");
    }

    #[test]
    fn more_lines_than_the_editor_holds() {
        Terminal::new().paste(&format!("n = 0\n{}n", "n += 1\n".repeat(12_000))).sees(">>> n\n12000\n>>>");
    }

    #[test]
    fn two_thousand_lines() {
        pasted(&format!("n = 0\n{}n\n", "n += 1\n".repeat(2000)), ">>> n\n2000\n>>>");
    }
}

mod calculating {
    use super::*;

    #[test]
    fn results_are_numbered() {
        Terminal::new().enter("6", "6\n").enter("None", "").enter("7", "7\n").enter("_1 * _2 + _", "49\n");
    }

    #[test]
    fn a_huge_int_is_cut_short_but_printed_whole() {
        let mut prompt = Terminal::new();
        let zeros = "0".repeat(35);
        prompt.enter("10**2000 + 7", &format!("1{zeros}...{zeros}7\n(2,001 digits; print(_1) shows all)\n"));
        prompt.keys("print(_1)\r").sees("0\n7\n>>>");
        assert!(prompt.text().replace('\n', "").contains(&format!("1{}7", "0".repeat(1999))));
    }

    #[test]
    fn a_huge_container_is_cut_short() {
        let mut prompt = Terminal::new();
        prompt.keys("list(range(10**6))\r").sees("999999]\n(1,000,000 items; print(_1) shows all)\n>>>");
        assert!(prompt.text().starts_with(">>> list(range(10**6))\n[0, 1, 2, "));
    }

    #[test]
    fn a_wide_container_is_folded() {
        let mut prompt = Terminal::with(40, |command| command);
        prompt.enter("[*range(16)]", "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11,\n 12, 13, 14, 15]\n");
        prompt.enter("[[100] * 4] * 2", "[[100, 100, 100, 100],\n [100, 100, 100, 100]]\n");
        prompt.enter(
            "{'a, (b': [1000] * 7, 'c': ()}",
            "{'a, (b': [1000, 1000, 1000, 1000, 1000,\n           1000, 1000],\n 'c': ()}\n",
        );
        prompt.enter("'[' + '1, ' * 13", "'[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,\n '\n");
    }

    #[test]
    fn a_startup_script_runs_first_and_after_a_reset() {
        let script = tempfile::NamedTempFile::new().unwrap();
        fs::write(&script, "from math import gcd\n1 / 0").unwrap();
        let mut prompt = Terminal::with(80, |command| command.env("PYTHONSTARTUP", script.path()));
        prompt
            .sees("ZeroDivisionError: division by zero\n>>>")
            .enter("gcd(12, 18), '__file__' in dir()", "(6, False)\n");
        prompt.keys(":reset\r").sees("division by zero\n>>>").enter("gcd(4, 6)", "2\n");
        let mut prompt = Terminal::with(80, |command| command.env("PYTHONSTARTUP", "absent.py"));
        assert!(prompt.text().starts_with("Cannot read PYTHONSTARTUP, absent.py: "));
        prompt.enter("1", "1\n");
    }

    #[test]
    fn the_prompt_and_the_echo_can_be_changed() {
        let mut prompt = Terminal::new();
        prompt.enter("import sys; sys.displayhook = lambda n: n and print(hex(n))", "").enter("255", "0xff\n");
        prompt.keys("sys.ps1 = 'top\\ncalc> '\r").sees("'\ntop\ncalc>");
        prompt.keys("(1 +\r").sees("'\ntop\ncalc> (1 +\n...").keys("2)\r");
        prompt.sees("'\ntop\ncalc> (1 +\n...     2)\n0x3\ntop\ncalc>");
        prompt.keys("del sys.ps1\r").sees("calc> del sys.ps1\n>>>");
    }

    #[test]
    fn ctrl_c_stops_an_await() {
        let mut prompt = Terminal::new();
        prompt.keys("import asyncio; print('on' * 2); await asyncio.sleep(99)\r").sees("onon");
        prompt.keys(CTRL_C).sees("KeyboardInterrupt\n>>>").enter("await asyncio.sleep(0, 7)", "7\n");
        assert!(prompt.text().contains("File \"<input-1>\", line 1"));
    }

    #[test]
    fn a_slow_statement_says_how_long_it_took() {
        let mut prompt = Terminal::new();
        prompt.enter("import time", "").keys("time.sleep(1.01)\r").sees(" s\n>>>");
        assert!(prompt.text().contains("\ntook "));
    }

    #[test]
    fn slips_get_a_tip() {
        let mut prompt = Terminal::new();
        prompt.keys("sqrt(2)\r").sees("\nTo use it, type: from math import sqrt\n>>>");
        prompt.keys("5!\r").sees("\nFor a factorial, type: import math; math.factorial(5)\n>>>");
    }

    #[test]
    fn ctrl_c_stops_anything_and_keeps_variables() {
        let mut prompt = Terminal::new();
        prompt.enter("import itertools, time; kept = 3", "");
        for work in [
            "any(0 for _ in itertools.count())",
            "sum(itertools.count())",
            "str(kept**10**9)",
            "time.sleep(999)",
            "input()",
        ] {
            prompt.keys(&format!("print('go', flush=True); {work}\rkept = 0\r")).sees("\ngo");
            prompt.keys(CTRL_C).sees("KeyboardInterrupt\n>>>").enter("kept", "3\n");
        }
        prompt.keys("kept = (\r").sees("...").keys(CTRL_C).sees("KeyboardInterrupt\n>>>").enter("kept", "3\n");
    }

    #[test]
    fn saving_asks_before_it_overwrites() {
        let mut prompt = Terminal::new();
        let file = prompt.home.path().join("kept.py");
        fs::write(&file, "old").unwrap();
        prompt.enter("x = 1", "").keys(":save kept.py\r").sees("[y/N]").keys("\r").sees("Not saved.\n>>>");
        assert_eq!(fs::read_to_string(&file).unwrap(), "old");
        prompt.keys(":save kept.py\r").sees("[y/N]").keys("y\r").sees("Saved to kept.py.\n>>>");
        assert_eq!(fs::read_to_string(&file).unwrap(), "x = 1\n");
    }
}

mod debugging {
    use super::*;

    #[test]
    fn the_last_exception_is_opened() {
        let mut prompt = Terminal::new();
        prompt.enter(":debug", "There is no exception to debug.\n").enter("mean = lambda xs: sum(xs) / len(xs)", "");
        prompt.keys("mean([])\r").sees("division by zero\n>>>").keys(":debug\r");
        prompt.sees("> <input-1>(1)<lambda>()\n-> mean = lambda xs: sum(xs) / len(xs)\n(Pdb)");
        prompt.keys("p xs\r").sees("[]\n(Pdb)").keys("up\r").sees("-> mean([])\n(Pdb)");
        prompt.keys("quit\r").sees("quit\n>>>").enter("mean([1, 2])", "1.5\n");
    }

    #[test]
    fn a_breakpoint_steps_through_an_input() {
        let mut prompt = Terminal::new();
        prompt.keys("def f(n):\r    breakpoint()\r    return n\r\r").sees("...\n>>>");
        prompt.keys("f(1)\r").sees("-> breakpoint()\n(Pdb)").keys("next\r").sees("-> return n\n(Pdb)");
        prompt.keys("!n = 5\r").sees("5\n(Pdb)").keys("continue\r").sees("continue\n5\n>>>");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn an_interrupted_profile_is_reported_and_drawn() {
        let mut prompt = Terminal::with(40, |command| command);
        prompt.enter(":flame a.svg", "Nothing to draw: use :profile first.\n").enter("import time", "");
        prompt.keys("def spin(end):\r    while time.process_time() < end:\r        sum(range(9**5, 0, -7), 0.5)\r\r");
        prompt.sees("...\n>>>").enter("wait = lambda: input('?' * 2)", "");
        prompt.keys(":profile spin(0.5); wait()\r").sees("??").keys(CTRL_C).sees(">>>");
        let screen = prompt.text();
        let (_, report) = screen.split_once("KeyboardInterrupt\n").unwrap();
        assert!(
            report.contains("spin  <input-2>:1\n") && report.contains("\n     sum(range(9**5, 0, -7), 0.5)\n"),
            "{report}"
        );
        prompt.enter(":flame a.svg", "The flame graph is in a.svg\n");
        assert!(fs::read_to_string(prompt.home.path().join("a.svg")).unwrap().contains("spin (&lt;input-2&gt;:1)"));
    }
}
