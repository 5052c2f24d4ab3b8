# How a hand-in's files are told apart. Patterns are regular expressions; those for names ignore letter case.

# Files that belong to a project but not to its program. They are left out without a word.
project_files: >-
  (^|/)(makefile|gnumakefile|cmakelists\.txt|pom\.xml|(build|settings)\.gradle(\.kts)?|gradlew(\.bat)?|mvnw(\.cmd)?|gradle\.properties|(gradle|\.mvn)/wrapper/.*|go\.(mod|sum)|cargo\.toml|gemfile|requirements.*\.txt|pyproject\.toml|setup\.cfg|pipfile(\.lock)?|.*\.lock|readme(\..*)?|licen[cs]e(\..*)?|a\.out|.*\.(o|obj|a|so|dll|exe|class|pyc|gch|mk|cmake|sln|csproj|cabal|vcxproj(\..*)?|cbp|dev|iml))$

# Commands run in the one folder that holds all code, unless its name is that of a part of a project.
source_folders: '^(src|source|lib|include|app|bin|tests?)$'

# Sources that build or test a program. One counts only if nothing else is left, or if another source uses it.
support_names: '(^|/)(setup\.py|build\.rs|setup\.hs|conftest\.py|noxfile\.py|.*_test\.go|(package|module)-info\.java|src/test/.*)$'
# Sources with these names are tests too, unless they read input as a program does and import no test framework.
test_names: '(^|/)(tests?/.*|(unit_?)?tests?([-_ .\d].*)?|.*[-_]tests?\.\w+|.*(?-i:Test(s|er)?)\.\w+|(?-i:Test[A-Z]).*)$'

# Names that mark an earlier version, and names of aids. Only against these does `main` win over a start that reads input.
earlier_names: '(^|[^a-z])(old(er|main)?|back_?ups?|bak|drafts?|scratch|orig(inal)?|prev(ious)?|unused|starter|skeleton|template)([^a-z]|$)|(?-i:[a-z](Old|Backup)\b|\bOld[A-Z])|(^|/)(dist|build|archive)/'
aid_names: '(^|/)((tools?|scripts|examples?|demos?)/|(gen|brute(_?force)?|stress|checker|bench(mark)?|demo|example|plot)[-_.\d])'

# Build files of C and C++, and what in one builds sources without naming them.
build_files: '(^|/)((gnu)?makefile|cmakelists\.txt)$'
builds_all: '\*\.[cC]|(?i:aux_source_directory)'

# A student's own sample input or output. A program that finds it might read it in place of the test.
own_samples: '(^|/)((sample|test|data)?[-_.]?(in|out)(put)?[-_.]?\d*(\.txt)?|.*\.(in|inp|out|ans))$'

# A file, without its extension, or a folder that holds an earlier version. It yields to one that defines the same.
stale_names: '(^|[^a-z])(old(er)?|back[-_ ]?ups?|bak|bkp|copy|orig(inal)?|prev(ious)?|drafts?|archived?|unused|obsolete|deprecated|broken|trash)([^a-z]|$)|(?-i:[a-z](Old|Backup|Copy)\d*$|^[oO]ld[A-Z])'
include_folders: '(^|/)(inc|includes?|headers)/'

# An include of one of these means the system's, unless a file of exactly that name lies beside the source.
standard_headers: '^(assert|complex|ctype|errno|float|limits|locale|malloc|math|memory|search|signal|std\w+|strings?|time|unistd)\.h$|^(sys|bits)/|^[^.]*$'

# The file that an IDE puts into every new project, as long as nobody has made it read input.
template: 'Hello,? ([Ww]orld|and welcome)|Hi, \{name\}'

# Files that name the class to start, with the pattern that finds it.
start_declared_in:
  pom.xml: '<(?:exec\.)?mainClass>\s*([\w.]+)'
  build.gradle: &gradle_main 'mainClass(?:Name|\.set)?\W+([\w.]+)'
  build.gradle.kts: *gradle_main

# A language has the rules of the family that lists its first extension. Any other has those of the last.
# With compiles_all, the compiler gets every source, so other starts and tests are left out.
families:
  - kind: c
    extensions: [.c, .cpp, .cc]
    start: '\b_?t?main\s*\([^;{]*\)[^{)]*\{'
    reads_input: '\b(scanf(_s)?|getchar(_unlocked)?|gets(_s)?|stdin|w?cin|STDIN_FILENO|get_(int|long|float|double|char|string))\b|\bread\s*\(\s*0\b'
    test_framework: '#\s*include\s*[<"](.*/)?(gtest|catch|doctest|unity|cmocka|criterion|gmock|cppunit|unit_test|CUnit|minunit|check|acutest)\w*\.h'
  - kind: java
    extensions: [.java]
    start: '\bvoid\s+main\s*\('
    reads_input: '\bSystem\s*\.\s*(in|console)\b|\b(StdIn|IO\.readln|FileDescriptor\.in)\b'
    test_framework: '^\s*import\s+(static\s+)?(org\.junit|junit\.|org\.testng)'
    feeds_input: '\bSystem\s*\.\s*setIn\b'
  - kind: go
    extensions: [.go]
    start: '^func\s+main\s*\('
    reads_input: '\b(fmt\.Scan(f|ln)?|os\.Stdin)\b'
  - kind: python
    extensions: [.py]
    # A statement at the top that does more than define something.
    start: '^(?:(?:if|for|while|with|try|match|raise)\b|[\w.]+[ \t]*\(|[^\s@].*\b(?:input|print|stdin)\b)'
    reads_input: '\b(input\s*\(|stdin\b|fileinput\b|(open|read)\s*\(\s*0\b)'
    test_framework: '(^|;)\s*(from\s+|import\s+([\w. ]+,\s*)*)(unittest|pytest|nose2?|mock|hypothesis|setuptools|distutils)\b'
    # Code that gives a program input of its own making, as a test does.
    feeds_input: '\bstdin\s*=\s*((io\.)?(String|Bytes)IO\b|open\s*\(\s*[^0s\s]|\w+\s*$)|[(,]\s*stdin\s*=[^=]|\.stdin\.write\b|\b(patch|setattr)\b.*\b(stdin|input)\b|\bbuiltins\.input\s*='
  - kind: other
    extensions: [.rs]
    start: '\bfn\s+main\s*\('
    reads_input: '\bstdin\b'
  - kind: other
    extensions: [.cs]
    start: '\bstatic\b[^;{}()=]*\bMain\s*\('
    reads_input: '\bConsole\s*\.\s*(Read|In\b|OpenStandardInput)|\bReadLine\b'
    test_framework: '^\s*using\s+(NUnit|Xunit|Microsoft\.VisualStudio\.TestTools)\b'
    compiles_all: true
  - kind: other
    extensions: [.kt]
    start: '\bfun\s+main\s*\('
    reads_input: '\b(readLine|readln(OrNull)?)\b|\bSystem\s*\.\s*`in`'
    test_framework: '^\s*import\s+(kotlin\.test|org\.junit)\b'
    compiles_all: true
  - kind: other
    extensions: [.hs]
    start: '^main\s*(::|=)'
    reads_input: '\b(interact|getLine|getContents|getChar|readLn|stdin)\b'
    test_framework: '^import\s+(qualified\s+)?Test\.'
    compiles_all: true
  - kind: other
    extensions: [.pas]
    # Whatever does not begin as a unit does.
    start: '(?i)\A\s*(?:program|uses|var|const|type|label|function|procedure|begin)\b'
    reads_input: '(?i)\bread(ln)?\b'
  - kind: other
    start: '\S'
    reads_input: '(?i)stdin|\bread(_?line)?\b|\bgets\b'

# A teacher's import of one of these means the library, unless nothing else of theirs leads to the hand-in.
python_libraries: [
  abc, aifc, antigravity, argparse, array, ast, asynchat, asyncio, asyncore, atexit, audioop, base64, bdb, binascii,
  bisect, builtins, bz2, cProfile, calendar, cgi, cgitb, chunk, cmath, cmd, code, codecs, codeop, collections, colorsys,
  compileall, concurrent, configparser, contextlib, contextvars, copy, copyreg, crypt, csv, ctypes, curses, dataclasses,
  datetime, dbm, decimal, difflib, dis, distutils, doctest, email, encodings, ensurepip, enum, errno, faulthandler,
  fcntl, filecmp, fileinput, fnmatch, fractions, ftplib, functools, gc, genericpath, getopt, getpass, gettext, glob,
  graphlib, grp, gzip, hashlib, heapq, hmac, html, http, idlelib, imaplib, imghdr, imp, importlib, inspect, io,
  ipaddress, itertools, json, keyword, lib2to3, linecache, locale, logging, lzma, mailbox, mailcap, marshal, math,
  mimetypes, mmap, modulefinder, msilib, msvcrt, multiprocessing, netrc, nis, nntplib, nt, ntpath, nturl2path, numbers,
  opcode, operator, optparse, os, ossaudiodev, pathlib, pdb, pickle, pickletools, pipes, pkgutil, platform, plistlib,
  poplib, posix, posixpath, pprint, profile, pstats, pty, pwd, py_compile, pyclbr, pydoc, pydoc_data, pyexpat, queue,
  quopri, random, re, readline, reprlib, resource, rlcompleter, runpy, sched, secrets, select, selectors, shelve, shlex,
  shutil, signal, site, smtpd, smtplib, sndhdr, socket, socketserver, spwd, sqlite3, sre_compile, sre_constants,
  sre_parse, ssl, stat, statistics, string, stringprep, struct, subprocess, sunau, symtable, sys, sysconfig, syslog,
  tabnanny, tarfile, telnetlib, tempfile, termios, textwrap, this, threading, time, timeit, tkinter, token, tokenize,
  tomllib, trace, traceback, tracemalloc, tty, turtle, turtledemo, types, typing, unicodedata, unittest, urllib, uu,
  uuid, venv, warnings, wave, weakref, webbrowser, winreg, winsound, wsgiref, xdrlib, xml, xmlrpc, zipapp, zipfile,
  zipimport, zlib, zoneinfo, pytest, hypothesis, mock, nose, numpy, pandas, scipy, sympy, matplotlib, sklearn, torch,
  requests, yaml, gradescope_utils]

# Languages that may not be run, by their extensions: the optional ones, and those that a language file may add.
foreign:
  Kotlin: [.kt]
  C#: [.cs]
  JavaScript: [.js, .mjs]
  TypeScript: [.ts]
  Rust: [.rs]
  Ruby: [.rb]
  PHP: [.php]
  Pascal: [.pas, .pp, .dpr]
  Haskell: [.hs]
  Scala: [.scala]
  Swift: [.swift]
  MATLAB or Objective-C: [.m]
  R: [.r]
  Julia: [.jl]
  Perl or Prolog: [.pl]
  Lua: [.lua]
  Fortran: [.f, .f90, .f95]
  OCaml: [.ml]
  F#: [.fs]
  Erlang: [.erl]
  Elixir: [.ex, .exs]
  Lisp: [.lisp, .scm, .rkt, .clj]
  Dart: [.dart]
  Visual Basic: [.vb]
  Groovy: [.groovy]
  Zig: [.zig]
  Nim: [.nim]
  Ada: [.adb]
  assembly: [.asm]
  shell: [.sh]
