# The steps that ./setup, ./test and the other scripts share. Each does only what is still missing.
# Sourcing this stops the script at its first failure, and moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

install_packages() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends --no-remove \
    "${missing[@]}"
}

install_build_packages() {
  local libraries
  mapfile -t libraries < <(grep -v '^#' packaging/libraries.txt)
  install_packages "${libraries[@]}" ca-certificates cmake g++ ninja-build python3-venv wordnet-base \
    libboost-url1.81-dev libcli11-dev libssl-dev prometheus-cpp-dev \
    libgmock-dev libgtest-dev librapidcheck-dev
}

# Takes pip's arguments. The versions are those in requirements.txt.
install_python_tools() {
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --constraint requirements.txt "$@"
}

# The program looks for share/mkb/encoder, and reports the name of the folder that this link leads to.
download_encoder() {
  local name=all-MiniLM-L6-v2 sums=$PWD/packaging/encoder.sha256 files
  local folder=build/share/mkb/$name
  if ! (cd "$folder" && sha256sum --check --status "$sums") 2>/dev/null; then
    echo "Downloading the sentence encoder $name (87 MB)"
    install_python_tools huggingface_hub
    mapfile -t files < <(awk '{print $2}' "$sums")
    rm -f build/share/mkb/encoder  # so that files which fail the check are never used
    .venv/bin/hf download "sentence-transformers/$name" "${files[@]}" --local-dir "$folder" --force-download --quiet
    (cd "$folder" && sha256sum --check --quiet "$sums")
  fi
  ln -sfn "$name" build/share/mkb/encoder
}

# configure FOLDER [CMAKE_OPTION...]: a new folder compiles each target as one file. An older one keeps its settings.
configure() {
  local folder=$1 fresh=()
  shift
  [[ -f $folder/CMakeCache.txt ]] || fresh=(-G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
  cmake -S . -B "$folder" "${fresh[@]}" "$@" >/dev/null
}

# One compiler for each core, but no more than one for each 2 GB of memory.
compilers() {
  awk -v cores="$(nproc)" '/^MemTotal/ {n = int($2 / 2e6); print (n < 1 ? 1 : n < cores ? n : cores)}' /proc/meminfo
}

# build TARGET...
build() {
  install_build_packages
  download_encoder
  configure build
  cmake --build build --parallel "$(compilers)" --target "$@"
}
