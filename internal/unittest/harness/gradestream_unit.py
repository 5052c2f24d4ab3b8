"""Runs one test. Arguments: FRAMEWORK FILE NAME [CONFTEST]... Standard input holds the secrets."""
import os
import sys

HERE = os.getcwd()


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


def ending(error, assertions=AssertionError):
    if isinstance(error, MemoryError):
        return "memory", ""
    return "failed" if isinstance(error, assertions) else "raised", describe(error)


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
    unittest.TestSuite(map(owner, methods)).run(Result())
    if endings:
        return endings[0]
    return ("passed", "") if len(passes) == len(methods) else ("skipped", "it did not run to its end")


def run_pytest(pytest, file, name, conftests):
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

        def pytest_itemcollected(self, item):
            item.stash[marked] = any(mark.name in ("skip", "xfail") for mark in item.own_markers)

    marked = pytest.StashKey()
    folder = os.path.dirname(file)
    while True:
        conftest = os.path.join(folder, "conftest.py")
        if conftest not in conftests and os.path.exists(conftest):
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


def run(name, file, test, *conftests):
    # Nothing handed in may stand in for the framework.
    path = sys.path[:]
    sys.path[:] = [folder for folder in path if not is_handed_in(folder)]
    try:
        framework = __import__(name)
        if name == "pytest":
            framework.StashKey
    except (ImportError, AttributeError):
        return "missing", "%s has no pytest 7 or later; install it (Debian: apt install python3-pytest)" % sys.executable
    sys.path[:] = path
    sys.dont_write_bytecode = True
    del sys.argv[1:]
    stand_in_for_gradescope()
    try:
        return (run_pytest if name == "pytest" else run_unittest)(framework, file, test, conftests)
    except BaseException as error:
        return ending(error, ())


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
