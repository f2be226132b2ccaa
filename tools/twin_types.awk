# Finds two types with one name in one namespace. They compile and link, but share destructors and template code.
FNR == 1 { scope = ""; hidden = 0 }
/^namespace [a-z]/ { scope = $2 }
/^namespace \{/ { hidden = 1 }
/^\}  \/\/ namespace$/ { hidden = 0 }
!hidden && /^(struct|class) [A-Za-z0-9]+ .*\{/ {
  name = scope "::" $2
  if (name in seen) {
    print FILENAME ":" FNR ": error: " name " is also defined in " seen[name]
    failed = 1
  }
  seen[name] = FILENAME
}
END { exit failed }
