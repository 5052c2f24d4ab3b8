# What tools leave in a hand-in. Each list holds regular expressions, of which one must match a whole name or path.

# Never a student's work, wherever they lie. Such a folder is not even listed.
files:
  - 'tempCodeRunnerFile([-. ].*)?'
  - '.*~|\.#.*|#.*#|~\$.*|\.~lock\..*|\.nfs[0-9a-f]+|\.fuse_hidden.*'
  - '.*\.(swp|swo|swn|orig|rej|bak|tmp|autosave|save(\.\d+)?|~\d+~)'
  - '.*_(BACKUP|BASE|LOCAL|REMOTE)_\d+\.\w+'
  - '.*\.(iml|ipr|iws|ctxt|suo|code-workspace|sublime-(project|workspace))|package\.bluej|CMakeLists\.txt\.user.*'
  - '\.(project|classpath|cproject|pydevproject|editorconfig|clang-format|clang-tidy|clangd|replit|python-version|coverage)'
  - '\.(git|gitattributes|gitmodules|gitlab-ci\.yml|hgignore|directory|localized|\w+_history|viminfo)|replit\.nix'
folders:
  - '\.(git|github|hg|svn|devcontainer)'
  - '\.(ipynb_checkpoints|virtual_documents|history|lh|localhistory|Trash(es|-\d+)?)|__history|__recovery'
  - '\.(vs|settings|metadata|fleet|spyproject|ropeproject|cph|clangd|upm|pythonlibs|bloop|bsp|metals)|nbproject|xcuserdata'
  - '\.(cache|ccls-cache|gradle|m2|tox|nox|eggs|hypothesis|pytype|\w+_cache)|__pypackages__|.*\.(egg-info|dist-info|dSYM|tlog)'
  - 'node_modules|bower_components|(site|dist)-packages|CMakeFiles'

# Folders that a tool fills, but in which a student may have saved something too. The first rule that fits counts.
#   named, holds, beside: the folder's name, a name in it, and a name next to it. Each that is given must match.
#   owns: the paths in it that the tool wrote. They are treated as the names above.
#   spare: the paths in it whose sources count only if the hand-in has none elsewhere.
#   spare_if_named: the names under which that goes for the whole folder. Under another it may be the project itself.
#   output: the folder is dropped from a program unless it holds a source.
tools:
  - holds: [conda-meta]
    owns:
      - 'conda-meta|condabin|pkgs|envs|bin|sbin|lib|lib64|libexec|libs|include|share|etc|man|ssl|var|compiler_compat|.*-conda.*-linux-gnu'
      - 'Lib|Library|DLLs|Scripts|Tools|.*\.(dll|exe|pdb)|LICENSE_PYTHON\.txt|\.nonadmin|cwp\.py'
    spare_if_named: &environment ['(?i)\..*|.*(env|conda)s?[-_.\d]*|(v|virtual)?env[-_].*']
  - holds: ['pyvenv\.cfg']
    owns: &virtualenv
      - 'pyvenv\.cfg|CACHEDIR\.TAG|\.lock|\.Python|pip-selfcheck\.json|lib64|share|etc|man|tcl'
      - '(?i)(lib|include)/(site|(python|pypy)[\d.]*[a-z]?)'
      - '(?i)(bin|Scripts)/([^.]*|.*\.(exe|bat|dll|ps1|fish|csh|nu)|(python|pip)[\d.]*)'
      - '(bin|Scripts)/(activate_this|.*-script|rst\w+|pywin32_\w+|django-admin|runxlrd|vba_extract|jp|pdf2txt|dumppdf)\.py'
    spare: ['bin|Scripts|Lib|Include']
    spare_if_named: *environment
  # An environment that is older than pyvenv.cfg, or has lost it.
  - named: ['\.?(venv|virtualenv)[-_.\d]*|\.env']
    holds: ['bin|Scripts|[Ll]ib']
    owns: *virtualenv
    spare: ['bin|Scripts|Lib|Include']
    spare_if_named: *environment
  - holds: ['orig-prefix\.txt|no-global-site-packages\.txt']
    owns: ['.*']
  - named: [bin, Scripts]
    holds: ['activate(_this\.py|\.csh|\.fish|\.bat)']
    owns: ['[^.]*|(?i:(de)?activate.*)|.*\.exe']
    spare_if_named: ['.*']
  - holds: ['CMakeCache\.txt|CMakeFiles|meson-private|\.ninja_log']
    owns:
      - 'CMakeCache\.txt|Makefile|\.cmake|_deps|Testing|.*_autogen|.*\.dir|meson-\w+|.*\.p|\.ninja_\w+|.*\.(ninja|cmake|cbp)'
      - 'compile_commands\.json|install_manifest\.txt|DartConfiguration\.tcl'
    spare_if_named: ['(?i)\..*|.*build.*|out|bin|(.*-)?(debug|release)']
  - named: ['cmake-build-.*']
    spare_if_named: ['.*']
  - named: ['\.(idea|vscode|zed|cursor)']
    owns: ['.*\.(json|xml)|\.name']
    spare_if_named: ['.*']
  - named: [target]
    beside: ['pom\.xml|Cargo\.toml|build\.sbt']
    owns: ['(test-)?classes|generated-.*|maven-.*|surefire.*|site|debug|release|scala-.*|streams']
    output: true
  - named: [build, dist]
    beside: ['(build|settings)\.gradle(\.kts)?|build\.xml|setup\.(py|cfg)|pyproject\.toml']
    owns: ['classes|generated.*|tmp|libs|reports|resources|test-results|javadoc|lib(\..*)?|(bdist|temp)\..*|scripts-.*']
    output: true
  - named: ['build|_build|out|target|bin|obj|dist|Debug|Release|x64|x86']
    owns: ['generated-(test-)?sources|maven-(status|archiver)|surefire-reports|test-classes|bdist\..*|generated/sources']
    output: true

# What shows that a folder holds a student's own code, in a language that is run or not.
sources:
  - '(?i).*\.(c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|java|go|py|py3|ipynb|kt|cs|js|ts|rs|rb|php|pas|hs|scala|swift|jl|lua|ml|pl|r|m)(\.txt)?'
# Finds the name of the file that a backup was made of.
backup: '^([^.#].*)(?:~|\.(?:bak|orig|save|tmp))$'
# Sources that are no program by themselves.
support: ['(?i)(setup|conftest|__init__)\.py|test_.*|.*_test\.\w+']
