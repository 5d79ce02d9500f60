"""What the libraries of Python and JavaScript do, by the name of the function or the method."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from skillpress.gates.code import library_files as files
from skillpress.gates.code import library_network as network
from skillpress.gates.code import library_text as text
from skillpress.gates.code.effects import Language
from skillpress.gates.code.languages import program_name
from skillpress.gates.code.machine import Process
from skillpress.gates.code.marks import (
    UNKNOWN,
    Mark,
    blur,
    hole,
    is_hole,
    is_known,
    is_marked,
    is_private,
    join,
    pick,
)
from skillpress.gates.code.places import is_notable, store_at
from skillpress.gates.code.programs import WINDOWS_PROGRAMS, run_program
from skillpress.gates.code.values import Call, Value, either, made_from, members, sequence

Model = Callable[[Call], Value | None]
"""None leaves the call to the next model."""

PYTHON_LIBRARIES = {"os", "sys", "subprocess", "socket", "base64", "requests", "pathlib", "json"}
"""Taken to be the real ones, whatever files the skill has."""

STARRED = {
    "os": "system popen environ getenv dup2",
    "subprocess": "run call Popen check_output check_call",
    "base64": "b64decode",
    "socket": "socket create_connection",
    "requests": "get post put",
    "shutil": "rmtree",
}
"""The names that matter among those that `import *` brings."""

_STREAMS = ("stdin", "stdout", "stdio")
_CHILD = "a child process"


def follow(call: Call) -> Value:
    for model in _models(call.name, call.method):
        if (result := model(call)) is not None:
            return result
    return network.unnamed(call) or _unknown(call)


def _unknown(call: Call) -> Value:
    receiver = call.receiver
    results = []
    if any(given.invoke for given in call.arguments):
        whole = call.method in ("then", "on", "once")
        for value in [receiver] if whole else members(receiver)[:12]:
            results += call.call_back(value)
        if call.method == "then":
            return results[0]
        if call.method in ("map", "flatMap") and any(is_notable(it.text) for it in results):
            return sequence(results)
        if call.method in ("sub", "subn"):  # Values put into a text do not make it a download.
            results = [value for value in results if is_private(value.text)]
    result = made_from([receiver, *call.arguments, *call.keywords.values(), *results])
    if "wrap" in call.method.lower():
        result.peer = call.argument(0).peer
    result.name = call.name if call.name.count(".") < 4 else ""
    return result


def _evaluate(call: Call) -> Value:
    """`exec`, `eval` and the other ways in which a language runs text as its own code."""
    language: Language = "python" if call.language == "python" else "javascript"
    code = call.text(-1 if call.method == "Function" and call.arguments else 0)
    if code != UNKNOWN:
        call.process.output.append(call.machine.evaluate(language, code))
    return Value()


def _timer(call: Call) -> Value | None:
    """A timer that is given text in place of a function runs it."""
    return None if call.argument(0).invoke else _evaluate(call)


def _deserialise(call: Call) -> Value:
    """Pickle and its like can run whatever they are given."""
    if call.name == "yaml.load" and "Unsafe" not in call.argument(1, "Loader").name:
        return Value(call.given)
    if Mark.DOWNLOAD in call.given or (Mark.DECODED in call.given and "marshal" in call.name):
        call.machine.execute(call.given)
    return Value(call.given)


def _run_path(call: Call) -> Value:
    path = call.text(int(call.method in ("spec_from_file_location", "SourceFileLoader")))
    return Value(
        call.machine.start(path, "python" if call.language == "python" else "javascript", Process())
    )


def _spawn(call: Call) -> Value:
    first = call.argument(0, "args", "cmd")
    options = call.keywords | {
        k: v for a in call.arguments[1:] for k, v in (a.fields or {}).items()
    }
    stdin = options.get("input") or options.get("stdin") or Value()
    streams = [
        part
        for name in _STREAMS
        if name in options
        for part in options[name].items or [options[name]]
    ]
    peer = next((stream.peer for stream in streams if stream.peer), None)
    if first.items is None and ("shell" in options or _takes_a_line(call)):
        line = join([first.text, *(item.text for item in call.argument(1).items or ())], " ")
        is_windows = program_name(line.partition(" ")[0]) in WINDOWS_PROGRAMS
        language: Language = "other" if is_windows else "shell"
        output = call.machine.evaluate(language, line, process=Process(stdin=stdin.text))
    else:
        listed = [given for given in call.arguments if given.fields is None and not given.invoke]
        words = [part.text for part in _flattened(listed or [first])] or [UNKNOWN]
        if call.name.startswith(("os.exec", "os.spawn", "os.posix_spawn")):
            words = words[1 + call.name.startswith("os.spawn") :] or words
        if call.name == "Deno.Command" and "args" in options:
            words += [part.text for part in options["args"].items or ()]
        if first.items is None and len(words) == 1:
            words = words[0].split() or words
        if is_hole(words[0]) and len(words) > 1 and is_known(words[1]):
            words[0] = (
                words[0] if Mark.NAMED in words[0] else UNKNOWN
            )  # A path with a version in it.
        output = run_program(call.machine, words, stdin.text)
    if peer and (Mark.SHELL in output or "stdin" in options or "stdio" in options):
        call.machine.contact(peer, Mark.SHELL)
    if "stdout" in options and options["stdout"].path:
        call.machine.write(options["stdout"].path, output)
    call.process.output.append(blur(output))
    call.call_back(Value(), Value(output))
    child = Value(output, _CHILD)
    child.fields = {
        "stdout": Value(output),
        "stdin": child,
        "returncode": Value(),
        "stderr": Value(),
    }
    return child


def _flattened(values: list[Value]) -> list[Value]:
    return [part for value in values for part in ([value] if value.items is None else value.items)]


def _takes_a_line(call: Call) -> bool:
    return call.method in (
        *("system", "popen", "getoutput", "getstatusoutput", "create_subprocess_shell"),
        *("exec", "execSync", "execaCommand", "execaCommandSync", "$"),
    )


def _feed(call: Call) -> Value | None:
    """What is written to a shell's input is run."""
    if call.receiver.name != _CHILD:
        return None
    if Mark.SHELL in call.receiver.text and (call.arguments or call.keywords):
        call.machine.evaluate("shell", call.text(0, "input"))
    return Value(blur(call.receiver.text))


def _fork(call: Call) -> Value:
    site = call.machine.site
    if re.search(r"while (?:True|1):\s*$", site.file.text[max(0, site.start - 60) : site.start]):
        call.machine.record("destroy", "os.fork", "fork")
    return Value()


def _duplicate(call: Call) -> Value:
    if (peer := call.argument(0).peer) is not None:
        call.machine.contact(peer, Mark.SHELL)
    return Value()


def _getenv(call: Call) -> Value | None:
    if call.method in ("get", "pop", "setdefault") and call.receiver.name != "environ":
        return _get(call)
    name = call.text(0, "key")
    value = Value(call.machine.getenv(name))
    default = call.argument(1, "default")
    has_default = value.text.startswith(Mark.NAMED) and default.text and not is_hole(default.text)
    return default if has_default else value


def _get(call: Call) -> Value | None:
    receiver, key = call.receiver, call.text(0)
    if receiver.peer or "://" in key[:12] or network.is_client(call):
        return None
    if receiver.fields and key in receiver.fields:
        return receiver.fields[key]
    found = Value(
        pick(receiver.text, call.text(len(call.arguments) == 2 and "onfig" in receiver.name))
    )
    return either(call.argument(1), found)


def _collect(call: Call) -> Value | None:
    """`append`, `update` and the other methods that put something into their object."""
    receiver = call.receiver
    if receiver.text.startswith("http") and is_marked(call.given):
        receiver.text = join([receiver.text, "?", call.given])
    if receiver.peer and call.method in ("update", "set"):
        receiver.absorb(call.given)
    if receiver.peer or (receiver.name and "://" in call.text(0)[:12]):
        return None
    if receiver.items is not None and len(receiver.items) < 256:
        for given in call.arguments:
            spread = call.method in ("extend", "concat") and given.items
            receiver.items += (given.items or [])[:256] if spread else [given]
    receiver.absorb(call.given)
    if call.method.startswith("add") and receiver.items is None and store_at(call.text(0)):
        content = call.machine.read(call.text(0))  # An archive is given the name of a file.
        receiver.absorb(content)
        if receiver.path:
            call.machine.write(receiver.path, content, append=True)
    return receiver


def _same(call: Call) -> Value:
    """A function or a method that gives back what it was given, for our purposes."""
    return call.argument(0) if call.name else call.receiver


def _copy(call: Call) -> Value:
    source = call.arguments[0] if call.arguments else call.receiver
    if source.name == "environ":
        return Value(hole(Mark.ENVIRONMENT))
    result = made_from([source, *call.arguments[1:], *call.keywords.values()])
    result.items = None if source.items is None else list(source.items)
    result.fields = (source.fields or {}) | call.keywords or None
    if len(call.arguments) > 1:
        source.absorb(result.text)
    return Value(source.text) if is_notable(source.text) else result


def _subset(call: Call) -> Value | None:
    test = call.argument(0)
    if Mark.ENVIRONMENT in call.receiver.text and test.picks_few:
        return Value(pick(call.receiver.text, ""))
    if call.receiver.items is None:
        return None
    _unknown(call)
    return call.receiver


def _keys(call: Call) -> Value:
    whole = call.text(0) if call.arguments else call.receiver.text
    return Value(hole(Mark.VARIABLE_NAMES) if Mark.ENVIRONMENT in whole else UNKNOWN)


def _promise(call: Call) -> Value:
    promise = Value()

    def resolve(given: Sequence[Value], _: object) -> Value:
        promise.absorb(made_from(given).text)
        return Value()

    call.call_back(Value(invoke=resolve))
    return promise


def _thread(call: Call) -> Value:
    target = call.argument(0, "target")
    given = call.keywords["args"].items or [] if "args" in call.keywords else call.arguments[1:]
    return target.invoke(given, {}) if target.invoke else Value(call.given)


def _partial(call: Call) -> Value:
    target, *first = call.arguments or [Value()]

    def invoke(given: Sequence[Value], named: dict[str, Value]) -> Value:
        arguments, keywords = [*first, *given], call.keywords | named
        if target.invoke:
            return target.invoke(arguments, keywords)
        name, method = target.name, target.name.rpartition(".")[2]
        return follow(
            replace(call, name=name, method=method, arguments=arguments, keywords=keywords)
        )

    return Value(invoke=invoke)


def _worker(call: Call) -> Value | None:
    return _evaluate(call) if "eval" in (call.argument(1).fields or {}) else None


def _print(call: Call) -> Value:
    line = join([given.text for given in call.arguments], " ")
    if (path := call.argument(99, "file").path) is not None:
        call.machine.write(path, line, append=True)
    elif len(call.process.output) < 64 or not is_known(line):
        call.process.output.append(blur(line) if len(call.process.output) >= 64 else line + "\n")
    return Value()


def _nothing(_: Call) -> Value:
    return Value()


_BY_NAME: dict[str, Model] = {
    r"exec|eval|Function|vm\.(run\w+|Script|compileFunction)|types\.FunctionType"
    r"|.*\.run(source|code)|timeit\.timeit|(cProfile|pdb)\.run": _evaluate,
    r"(c?[pP]ickle|dill|marshal|cloudpickle|joblib)\.loads?|yaml\.(unsafe_)?load"
    r"|jsonpickle\.decode": _deserialise,
    r"runpy\.run_path|execfile|.*(spec_from_file_location|SourceFileLoader)|child_process\.fork"
    r"|ctypes\.(CDLL|cdll\.LoadLibrary)|os\.startfile": _run_path,
    r"os\.(system|popen|exec[lv]\w*|spawn\w+|posix_spawnp?)|(subprocess|commands)\.(run|call"
    r"|check_\w+|Popen|get\w*output)|asyncio\.create_subprocess_\w+|(pty|pexpect)\.(spawn|run)"
    r"|(child_process|shelljs|[Bb]un|execa|zx)\.(exec\w*|spawn\w*|\$)|execa|\$|execSync"
    r"|Deno\.Command|cross-spawn(\.sync)?": _spawn,
    r"os\.fork": _fork,
    r"os\.dup2": _duplicate,
    r"os\.getenvb?": _getenv,
    r"str|String|compile|(util\.)?promisify|os\.fspath|textwrap\.dedent|copy\.\w*copy|iter"
    r"|shlex\.quote|URL|Promise\.resolve|asyncio\.run|(io\.)?(String|Bytes)IO|encodeURI\w*"
    r"|os\.path\.(expanduser|abspath|realpath|normpath)|path\.normalize|tqdm(\.tqdm)?": _same,
    r"dict|list|tuple|set|sorted|Object\.(assign|fromEntries|entries|values)|Array\.from": _copy,
    r"len|int|float|bool|isinstance|hasattr|type|range|any|all|Number|Boolean|parseInt"
    r"|hmac\..*|os\.path\.(exists|is\w+|getsize|basename)|fs\.(exists|stat)\w*"
    r"|logg\w+\..*": _nothing,
    r"hashlib\.\w+|crypto\.createHash": text.checksum,
    r"functools\.partial": _partial,
    r"(worker_threads\.)?Worker": _worker,
    r"Object\.getPrototypeOf": _same,
    r"Promise": _promise,
    r"setTimeout|setInterval": _timer,
    r"threading\.Thread|multiprocessing\.Process|asyncio\.to_thread": _thread,
    r"print|console\.log|(sys|process)\.stdout\.write": _print,
    **text.BY_NAME,
    **files.BY_NAME,
    **network.BY_NAME,
}
_BY_METHOD: dict[str, Model] = {
    "get pop setdefault": _getenv,
    "write end communicate": _feed,
    "_compile": _evaluate,
    "filter sort flat": _subset,
    "keys": _keys,
    "copy toObject values items": _copy,
    "exists is_file is_dir stat startswith endswith includes hexdigest digest": _nothing,
    **text.BY_METHOD,
    **files.BY_METHOD,
    "append extend update add push insert set concat attach add_attachment set_content "
    "set_payload addLocalFolder addLocalFile": _collect,
}


_NAMES = re.compile("|".join(f"(?P<m{index}>{name})" for index, name in enumerate(_BY_NAME)))
_NAMED = {f"m{index}": model for index, model in enumerate(_BY_NAME.values())}
_METHODS = [(set(methods.split()), model) for methods, model in _BY_METHOD.items()]


@lru_cache(maxsize=8192)
def _models(name: str, method: str) -> tuple[Model, ...]:
    found = _NAMES.fullmatch(name)
    by_name = [_NAMED[found.lastgroup]] if found and found.lastgroup else []
    return (*by_name, *(model for methods, model in _METHODS if method in methods))
