"""Runs one test. Arguments: FRAMEWORK FILE NAME [TEACHER'S HELPER]... Standard input holds the secrets."""
import os
import sys

HERE = os.getcwd()
# Holds the hand-in's modules under the names that the tests import, where the student chose others.
ALIASES = HERE + "/gradestream_modules"
NEVER_HANDED_IN = {"unittest", "pytest", "_pytest", "gradescope_utils", "sys", "builtins", "__main__", "__future__"}
WELL_KNOWN_LIBRARIES = set(
    """numpy scipy pandas matplotlib seaborn sklearn sympy networkx torch tensorflow keras cv2 PIL nltk requests flask
    django bs4 lxml yaml pygame pytest hypothesis mock nose parameterized ddt freezegun timeout_decorator pytest_asyncio
    pytest_mock pexpect pycodestyle pylint flake8 mypy typing_extensions dateutil pytz""".split()
)


def is_handed_in(file):
    """Tells the student's and the teacher's files from libraries."""
    return not file.startswith("<") and (os.path.abspath(file) + "/").startswith(HERE + "/")


def describe(error):
    """Gives a line that names an exception and its place, then its traceback without the framework."""
    import traceback

    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_handed_in(f.filename) and "gradestream_" not in f.filename]
    lines = (type(error).__name__ + ": " + str(error)).rstrip(": ").splitlines()
    if frames:
        lines[0] += " (%s:%d)" % (frames[-1].filename, frames[-1].lineno)
    return ("\n".join(lines[:30]) + "\n" + "".join(traceback.format_list(frames[-6:]))).replace(HERE + "/", "")


class CannotRun(Exception):
    """The test cannot be run here, whatever was handed in."""


def ending(error, assertions=AssertionError):
    if isinstance(error, CannotRun):
        return "missing", str(error)
    if isinstance(error, MemoryError):
        return "memory", ""
    return "failed" if isinstance(error, assertions) else "raised", describe(error)


def syntax_of(file):
    """Lists the nodes of a file, beginning with the module's."""
    import ast

    try:
        with open(file, "rb") as source:
            return list(ast.walk(ast.parse(source.read())))
    except (OSError, SyntaxError, ValueError):
        return [ast.parse("")]


def imports_among(nodes):
    """Yields each imported top-level module with a name that the import binds."""
    import ast

    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                module = alias.name.partition(".")[0]
                yield module, alias.asname or module
        elif isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                yield node.module.partition(".")[0], alias.asname or alias.name


class Imports:
    """Settles a name that both the hand-in and a library have, such as calendar.

    The tests and the hand-in get the hand-in's module, even if the framework has loaded the library's.
    Libraries keep getting their own.
    """

    def __init__(self, test_file, helpers):
        from importlib.machinery import PathFinder

        self.find = PathFinder.find_spec
        self.test_file = os.path.abspath(test_file)
        self.teachers = {os.path.abspath(file) for file in (test_file, *helpers)}
        self.library_path = [folder for folder in sys.path if not is_handed_in(folder)]
        self.clashes, self.set_aside = {}, {}
        # The last import in a teacher's file that found no module.
        self.failure = None

    def install(self):
        import builtins
        import importlib

        plain_import, plain_import_module = builtins.__import__, importlib.import_module

        def by_statement(name, globals=None, locals=None, fromlist=(), level=0):
            def proceed():
                return plain_import(name, globals, locals, fromlist, level)

            return proceed() if level else self.route(name, sys._getframe(1), globals is not None, proceed)

        def by_name(name, package=None):
            return self.route(name, sys._getframe(1), False, lambda: plain_import_module(name, package))

        builtins.__import__, importlib.import_module = by_statement, by_name

    def route(self, name, frame, is_statement, proceed):
        top, file = name.partition(".")[0], frame.f_code.co_filename
        is_library = not is_handed_in(file) or os.path.basename(file).startswith("gradestream_")
        is_teachers = not is_library and os.path.abspath(file) in self.teachers
        spec = self.clash(top)
        # A library that imports by name, as mock.patch does, does so for its caller.
        if spec and is_library and is_statement:
            return self.from_library(top, proceed)
        # A module that is built into Python hides the hand-in's, so only the tests can mean the latter.
        if spec and not is_library and (is_teachers or not self.is_built_in(top) and not spec.origin.startswith(ALIASES)):
            self.put_in_place(spec)
        elif spec and not is_library and is_statement:
            return self.from_library(top, proceed)
        try:
            return proceed()
        except ModuleNotFoundError as error:
            if is_teachers and error.name == top and error is not self.failure:
                # Only the innermost import counts, which may be the student's.
                is_innermost = not any(map(is_handed_in, self.files_below(error)))
                self.failure = error if is_innermost else self.failure
            raise

    @staticmethod
    def files_below(error):
        trace = error.__traceback__
        while trace:
            if "gradestream_unit" not in trace.tb_frame.f_code.co_filename:
                yield trace.tb_frame.f_code.co_filename
            trace = trace.tb_next

    @staticmethod
    def is_built_in(name):
        import_system = sys.modules["_imp"]
        return name in sys.builtin_module_names or import_system.is_frozen(name)

    def in_library(self, name):
        return self.is_built_in(name) or self.find(name, self.library_path) is not None

    def handed_in(self, name, with_aliases):
        folders = [folder for folder in sys.path if is_handed_in(folder) and (with_aliases or folder != ALIASES)]
        return self.find(name, folders)

    def clash(self, name):
        """Finds the hand-in's module of a name that a library has too."""
        key = name, len(sys.path)
        if key not in self.clashes:
            self.clashes[key] = None
            spec = name and name not in NEVER_HANDED_IN and self.handed_in(name, True)
            if spec and spec.origin and self.in_library(name):
                if not spec.origin.startswith(ALIASES) or not self.reaches_hand_in():
                    self.clashes[key] = spec
        return self.clashes[key]

    def reaches_hand_in(self):
        """Tells whether the test file has a way to the student's code that needs no library's name."""
        for module, _ in imports_among(syntax_of(self.test_file)):
            spec = self.handed_in(module, not self.in_library(module))
            if module in ("subprocess", "importlib", "runpy") or spec and spec.origin not in self.teachers:
                return True
        return False

    @staticmethod
    def take_out(top):
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == top}

    def is_in_place(self, top):
        return is_handed_in(getattr(sys.modules.get(top), "__file__", None) or "<none>")

    def put_in_place(self, spec):
        if self.is_in_place(spec.name):
            return
        from importlib.util import module_from_spec

        self.set_aside.setdefault(spec.name, {}).update(self.take_out(spec.name))
        module = sys.modules[spec.name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            self.take_out(spec.name)
            raise

    def from_library(self, top, proceed):
        own = self.take_out(top) if self.is_in_place(top) else {}
        sys.modules.update(self.set_aside.pop(top, {}))
        path, sys.path = sys.path, self.library_path[:]
        try:
            return proceed()
        finally:
            sys.path = path
            if own:
                self.set_aside[top] = self.take_out(top)
                sys.modules.update(own)

    def explain(self, status, message):
        """Rewords the ending of a test that stopped since the teacher's code could not import a module."""
        if status != "raised" or not self.failure:
            return status, message
        name, said = self.failure.name, "ModuleNotFoundError: %s" % self.failure
        # pytest shows no hook the exception of a conftest.py, and ends with its code for wrong usage.
        if not message.lstrip().startswith(said) and not message.startswith("pytest ended with code 4"):
            return status, message
        if self.must_be_library(name):
            return "missing", "the tests import %s, which %s lacks; install it, or list it under with" % (name, sys.executable)
        return status, "the tests import %s, which was neither handed in nor installed: %s" % (name, message)

    def must_be_library(self, module):
        """Tells a missing library from a module that the student left out. In doubt it is the student's."""
        import ast
        import glob

        def names_in(nodes):
            return {node.id for root in nodes for node in ast.walk(root) if isinstance(node, ast.Name)}

        if module in WELL_KNOWN_LIBRARIES:
            return True
        if module in getattr(sys, "stdlib_module_names", ()):
            return self.reaches_hand_in()
        files = [syntax_of(file) for file in self.teachers.union(glob.glob("**/test_*.py", recursive=True))]
        bound = {name for nodes in files for imported, name in imports_among(nodes[0].body) if imported == module}
        tests = [node for nodes in files for node in nodes if getattr(node, "decorator_list", None) and node.name.lower().startswith("test")]
        if bound & names_in(decorator for test in tests for decorator in test.decorator_list):
            return True
        # What no test uses is not under test.
        is_unused = bound and "*" not in bound and not bound & names_in(nodes[0] for nodes in files)
        return bool(is_unused) and self.reaches_hand_in()


def run_to_its_end(test):
    """Wraps a function whose mere call may run nothing, as that of an async def does."""
    import functools
    import types

    @functools.wraps(test)
    def call(*args, **kwargs):
        result = test(*args, **kwargs)
        if isinstance(result, types.CoroutineType):
            import asyncio

            return asyncio.run(result)
        if isinstance(result, (types.GeneratorType, types.AsyncGeneratorType)) and result.__name__ == test.__name__:
            raise CannotRun("%s has a yield, so calling it tests nothing; write it without" % test.__name__)
        return result

    return call


def awaits_by_itself(case):
    return any(base.__name__ == "IsolatedAsyncioTestCase" for base in type(case).__mro__)


def stand_in_for_gradescope():
    """The real package expects Gradescope's folders and runner. The weights have been read already."""

    def marker(*args, **kwargs):
        return lambda test: test

    def wrap(test, call):
        import functools

        return functools.wraps(test)(lambda *args, **kwargs: call(test, args, kwargs))

    def leaderboard(*_, **__):
        return lambda test: wrap(test, lambda test, args, kwargs: test(*args, set_leaderboard_value=lambda _: None, **kwargs))

    def partial_credit(weight):
        def call(test, args, kwargs):
            scores = [weight]
            test(*args, set_score=scores.append, **kwargs)
            if not scores[-1] >= weight:
                raise AssertionError("it scored %s of %s" % (scores[-1], weight))

        return lambda test: wrap(test, call)

    def check_submitted_files(paths, base=HERE):
        folders = [base] + [folder for folder in sys.path if is_handed_in(folder)]
        return [path for path in paths if not any(os.path.isfile(os.path.join(folder, path)) for folder in folders)]

    markers = dict.fromkeys(["weight", "number", "visibility", "tags", "hide_errors"], marker)
    for name, members in {
        "": {},
        ".autograder_utils": {},
        ".autograder_utils.decorators": dict(markers, leaderboard=leaderboard, partial_credit=partial_credit),
        ".autograder_utils.files": {"check_submitted_files": check_submitted_files},
        ".autograder_utils.json_test_runner": {"JSONTestRunner": None},
    }.items():
        module = sys.modules["gradescope_utils" + name] = type(sys)("gradescope_utils" + name)
        vars(module).update(members, __path__=[])
        parent, _, child = module.__name__.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)


def load(file):
    """Imports a test file by its path, so that nothing handed in can take its name."""
    import importlib.util

    folder, name = os.path.split(os.path.abspath(file)[:-3])
    sys.path.append(folder)
    while folder != HERE and os.path.exists(folder + "/__init__.py"):
        folder, package = os.path.split(folder)
        name = package + "." + name
    sys.path.append(folder)
    spec = importlib.util.spec_from_file_location(name, os.path.abspath(file))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    exec(spec.loader.source_to_code(spec.loader.get_data(spec.origin), spec.origin), vars(module))
    return module


def run_unittest(unittest, file, name, _):
    endings, passes = [], []
    # unittest takes this exception for a good end, and needs it only for modes that are not used here.
    unittest.case._ShouldStop = ()

    class Result(unittest.TestResult):
        def addSuccess(self, test):
            passes.append(test)

        def addError(self, test, info):
            endings.append(ending(info[1]))

        def addFailure(self, test, info):
            endings.append(("failed", describe(info[1])))

        def addSubTest(self, test, subtest, info):
            if info:
                status, message = ending(info[1], test.failureException)
                endings.append((status, subtest.id()[len(test.id()) + 1 :] + " " + message))

        def addSkip(self, test, reason):
            endings.append(("skipped", reason))

    try:
        owner = load(file)
    except unittest.SkipTest as skip:
        return "skipped", str(skip)
    *classes, method = name.split(".")
    for part in classes:
        owner = getattr(owner, part)
    methods = [method]
    if not callable(getattr(owner, method, None)):
        # The packages parameterized and ddt number the tests that they make of one.
        methods = [m for m in dir(owner) if m.startswith(method + "_") and m[len(method) + 1 :][:1].isdigit()] or methods
    cases = [owner(method) for method in methods]
    for case, method in zip(cases, methods):
        if not awaits_by_itself(case):
            for step in ("setUp", method, "tearDown"):
                setattr(case, step, run_to_its_end(getattr(case, step)))
    unittest.TestSuite(cases).run(Result())
    if endings:
        return endings[0]
    return ("passed", "") if len(passes) == len(methods) else ("skipped", "it did not run to its end")


def run_pytest(pytest, file, name, helpers):
    endings, passes, collected = [], [], []

    class Plugin:
        def pytest_collection_finish(self, session):
            collected.extend(session.items)

        def pytest_exception_interact(self, call, report):
            if report.when == "collect":
                error = call.excinfo.value
                endings.append(ending(error.__cause__ or error, ()))

        def pytest_collectreport(self, report):
            if report.skipped:
                endings.append(("skipped", str(report.longrepr[-1])))

        def pytest_runtest_logreport(self, report):
            if report.failed and not endings:
                endings.append(("failed", str(report.longrepr)))

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(self, item, call):
            report = (yield).get_result()
            error = call.excinfo and call.excinfo.value
            # Only the teacher's mark may excuse one set of parameters, and not a call in the student's code.
            if report.skipped and item.stash.get(marked, False):
                if call.when != "teardown":
                    collected.remove(item)
            elif report.skipped:
                endings.append(("skipped", str(error or "")))
            elif error is not None:
                status, message = ending(error, (AssertionError, pytest.fail.Exception))
                endings.append((status, item.name[len(item.originalname) :] + " " + message))
            elif call.when == "call" and report.passed:
                passes.append(item)

        # A plugin for async tests comes before this hook, and pytest's refusal of them after it.
        def pytest_pyfunc_call(self, pyfuncitem):
            pyfuncitem.obj = run_to_its_end(pyfuncitem.obj)

        def pytest_runtest_call(self, item):
            import inspect

            for name, value in item.funcargs.items():
                if inspect.iscoroutine(value) or inspect.isasyncgen(value):
                    if value.__name__ == name:
                        raise CannotRun("the fixture %s is async, and no plugin ran it; that takes pytest-asyncio and its decorator" % name)
            if hasattr(item.instance, "_testMethodName") and not awaits_by_itself(item.instance):
                item.obj = run_to_its_end(item.obj)

        def pytest_itemcollected(self, item):
            item.stash[marked] = any(mark.name in ("skip", "xfail") for mark in item.own_markers)

    marked = pytest.StashKey()
    folder = os.path.dirname(file)
    while True:
        conftest = os.path.join(folder, "conftest.py")
        if conftest not in helpers and os.path.exists(conftest):
            os.remove(conftest)
        if not folder:
            break
        folder = os.path.dirname(folder)
    with open("gradestream_pytest.ini", "w") as settings:
        settings.write("[pytest]\n")
    options = ["-c", settings.name, "--confcutdir", HERE, "-p", "no:cacheprovider", "-qq", "--tb=no", "--capture=sys"]
    code = pytest.main(options + [file + "::" + name.replace(".", "::")], [Plugin()])
    if endings:
        return endings[0]
    if code == 0 and passes and len(passes) == len(collected):
        return "passed", ""
    if code == 0:
        return "skipped", "it did not run to its end"
    return "raised", "pytest ended with code %d before the test did" % code


def run(name, file, test, *helpers):
    # Nothing handed in may stand in for the framework.
    path = sys.path[:]
    sys.path[:] = [folder for folder in path if not is_handed_in(folder)]
    try:
        framework = __import__(name)
        if name == "pytest":
            framework.StashKey
    except (ImportError, AttributeError):
        return "missing", "%s has no pytest 7 or later; install it (Debian: apt install python3-pytest)" % sys.executable
    imports = Imports(file, helpers)
    imports.install()
    sys.path[:] = path
    sys.dont_write_bytecode = True
    del sys.argv[1:]
    stand_in_for_gradescope()
    try:
        status, message = (run_pytest if name == "pytest" else run_unittest)(framework, file, test, helpers)
    except BaseException as error:
        status, message = ending(error, ())
    return imports.explain(status, message)


def main():
    proof, other = os.read(0, 128).split()
    output, write, leave = os.dup(1), os.write, os._exit
    status, message = run(*sys.argv[1:])
    if status == "passed":
        write(output, b"\n" + proof + b"\n")
    else:
        write(output, b"\n%s %s %s\n" % (other, status.encode(), message[:4000].encode(errors="replace").hex().encode()))
    # Threads that were left running must not hold up the end.
    leave(0)


if __name__ == "__main__":
    main()
