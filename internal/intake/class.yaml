# How the students of a class are told from the folders around them and in them.
# Each list holds regular expressions, of which one must match a whole name.

# Files that lie among the hand-ins and are nobody's.
paperwork:
  - '(?i)index\.html?|.*\.(csv|tsv)|(readme|licen[cs]e)(\.(md|txt|rst|pdf|html))?|submission_metadata\.yml'
  - '(?i)(.*[-_ ])?(roster|class[-_ ]?list|students|participants|grades|gradebook|marks|info|manifest|metadata)([-_ ].*)?\.(xlsx?|ods|json|ya?ml|xml|txt|pdf|html?)'

# Folders that hold a class more often than a student.
containers:
  - '(?i)(hw|homework|lab|assignment|assign|project|week|sheet|pset|exam|quiz|section|sec|class|course|cohort|period|tutorial)([-_ ]*\d+[a-z]?|[-_ ]+[a-z])?'
  - '(?i)(.*[-_ ])?(submissions|hand-?ins|students|download|export)([-_ (].*)?|late|on[-_ ]?time'
  - '(?i)((mon|tues|wednes|thurs|fri|satur|sun)day|morning|afternoon|evening)([-_ ]*\d.*|[-_ ]+(am|pm|[a-z]|lab|group|morning|afternoon|evening))?'

# Folders that only one person's work has. Answers to a package's tests lie in secret.
project_folders: ['(?i)src|include|includes|headers|secret']
exercises:
  - '(?i)(ex|exo|exercise|exercice|exercicio|ejercicio|aufgabe|task|question|problem|part)[-_ .]*(\d+[a-z]?|[-_ ][a-z])'
# Other names, without an extension, that a project's parts have. A student may have one too.
parts:
  - '(?i)main|app|libs?|inc|sources?|code|tests?|docs?|data|res|resources|assets|examples?|scripts|utils?|helpers?|common|cmd|internal|pkg|gradle|samples?'
  - '(?i)client|server|com|org|edu|(q|hw|lab|week|v|version|attempt|try)[-_ ]*\d+|(.*[-_ ])?(old|new|final|draft|backup|copy)\d*|test[-_].*'
build_files: ['(?i)makefile|cmakelists\.txt|pom\.xml|build\.gradle(\.kts)?|go\.mod|pyproject\.toml|setup\.py']

answers: ['(?i).*\.(out|ans)']
archives: ['(?i).*\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|7z|rar)']

# Found anywhere in a source, this makes it a program by itself.
start: '\bmain\s*\(|\binput\s*\(|\bstdin\b|(?m:^print\s*\()'
