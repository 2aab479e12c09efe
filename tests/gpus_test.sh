#!/bin/bash
# Fat binaries, and the GPUs and drivers that they serve. No kernel is launched: the measures are what
# nvcc was asked for, the driver's PTX compiler and nvJitLink.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
# shellcheck source=fixtures/fatbins.sh
. "$TOP/fixtures/fatbins.sh"
GPUS=(75 80 86 87 88 89 90 100 103 110 120 121)

with_nvcc() {
    on_x86_64 && requires 'nvcc of CUDA 13 in ELTOOL_NVCC' test -x "${ELTOOL_NVCC-}" || return
    echo '__global__ void k(float *p) { p[threadIdx.x]++; } void f(float *p) { k<<<1, 32>>>(p); }' >k.cu
}

nvcc_makes() {
    expect 0 "$ELTOOL_NVCC" -Xcompiler -fPIC -o "$@"
}

# verdicts FILE OPTION...: each GPU, and whether check passes for it.
verdicts() {
    local gpu
    for gpu in "${GPUS[@]}"; do
        command eltool check --gpu="sm_$gpu" "${@:2}" "$1" >/dev/null
        case $? in 0) echo "$gpu yes" ;; 1) echo "$gpu no" ;; esac
    done
}

# nvidia_accepts KIND LIBRARY FILE: a GPU takes code with either suffix, which its tools must be told.
nvidia_accepts() {
    local gpu
    [ -x accepts ] || program accepts @nvidia_accepts.c
    for gpu in "${GPUS[@]}"; do
        exits 0 ./accepts "$@" "$gpu"{,a,f} 2>/dev/null >answers
        if grep -q yes answers; then echo "$gpu yes"; else echo "$gpu no"; fi
    done
}

# ---- fatbin ----

test_each_entry_is_listed() {
    local expected='1 cubin 80 - - 32|1 ptx 80 8.4 lz4 32|2 cubin 90a - zstd 32|2 cubin 100f - - 32|2 lto 120 - - 32' linker
    on_x86_64 || return 0
    for linker in bfd lld; do
        kernels libk.so 'cubin:80 ptx:80:8.4:lz4 / cubin:90a::zstd cubin:100f lto:120' -fuse-ld=$linker
        same "$expected" rows container,kind,arch,version,compression,size fatbin libk.so
        without_sections libk.so
        same "$expected" rows container,kind,arch,version,compression,size fatbin libk.so
    done
}

test_objects_archives_and_packages() {
    on_x86_64 || return 0
    kernels t/libk.so cubin:80 && empty_libraries t/libplain.so && pack t k.whl
    gcc -c fatbin.s && ar rc libk.a fatbin.o
    same 'fatbin.o .nv_fatbin|libk.a(fatbin.o) .nv_fatbin|k.whl/libk.so .nv_fatbin' rows file,section fatbin fatbin.o libk.a k.whl
    expect 1 eltool fatbin t/libplain.so
    says err 'no GPU code'
}

test_the_summary_tells_how_each_gpu_is_served() {
    on_x86_64 || return 0
    kernels libk.so 'cubin:86 ptx:86:8.4'
    expect 0 eltool fatbin libk.so
    says out '8.9 natively sm_86 any L4'
    says out '9.0 through PTX compute_86 550 or newer H100'
    does_not_say out A100
}

test_a_damaged_fat_binary_is_a_clear_error() {
    local place size value
    on_x86_64 || return 0
    while read -r place size value; do
        kernels libk.so 'cubin:80 / cubin:90'
        overwrite libk.so $(($(section_offset libk.so .nv_fatbin) + place)) "$size" "$value"
        refuses 'fat binary' eltool fatbin libk.so
        says err libk.so
        finds 1 'malformed libk.so' --gpu=A100 libk.so
    done <<<$'0 4 7\n8 8 99999\n8 8 -1\n20 4 0\n24 8 -64\n44 4 -1'
}

test_what_nvcc_was_asked_for() {
    with_nvcc || return 0
    nvcc_makes k.o -c k.cu -gencode 'arch=compute_80,code=[sm_80,compute_80]' -gencode arch=compute_90a,code=sm_90a \
        -gencode arch=compute_100f,code=sm_100f -gencode arch=compute_120,code=lto_120 -rdc=true
    same 'cubin 100f|cubin 80|cubin 90a|lto 120|ptx 80' sort <(rows kind,arch fatbin k.o)
}

# ---- check ----

test_entries_without_kernels_do_not_count() {
    local mode
    with_nvcc || return 0
    echo 'int g() { return cudaDeviceSynchronize(); }' >none.cu
    echo '__global__ void k() {} void f() { k<<<1, 1>>>(); }' >least.cu
    for mode in -compress=false -compress-all; do
        nvcc_makes none.o -c none.cu -gencode 'arch=compute_100,code=[sm_100,compute_100]' -Xfatbin $mode
        nvcc_makes least.o -c least.cu -gencode arch=compute_80,code=sm_80 -Xfatbin $mode
        nvcc_makes libk.so -shared none.o least.o -Xfatbin $mode
        passes --gpu=A100 libk.so
        finds 1 'gpu-code sm_100|gpu-code sm_75' --gpu=T4,B200 libk.so
    done
}

# Left out is what nvJitLink 13.0 and 13.2 do not agree on, or nvlink with them: Tegra, and sm_100.
test_cubins_fit_as_nvjitlink_has_it() {
    local arch GPUS=(75 80 86 89 90 100 103 110 120 121)
    with_nvcc && requires 'libnvJitLink in ELTOOL_JITLINK' test -f "${ELTOOL_JITLINK-}" || return 0
    for arch in 75 80 86 89 90 90a 100a 103 110 120 120f 121; do
        nvcc_makes k.cubin -cubin -rdc=true -arch="sm_$arch" k.cu && kernels libk.so "cubin:$arch"
        assertEquals "sm_$arch" "$(nvidia_accepts cubin "$ELTOOL_JITLINK" k.cubin)" "$(verdicts libk.so)"
    done
}

test_a_cubin_for_a_tegra_serves_no_other_gpu() {
    on_x86_64 || return 0
    kernels libk.so cubin:87
    finds 1 'gpu-code sm_89' --gpu=Orin,L4 libk.so
}

test_ptx_fits_as_the_drivers_compiler_has_it() {
    local pair
    on_x86_64 && requires "NVIDIA's driver 595 in ELTOOL_DRIVER" test -f "${ELTOOL_DRIVER-}" || return 0
    for pair in 75:7.0 80:8.4 87:9.0 90a:8.0 100:9.2 100f:8.8 103a:9.0 120f:9.1 80:9.3; do
        printf '.version %s\n.target sm_%s\n.address_size 64\n.entry k() { ret; }\n' "${pair#*:}" "${pair%:*}" >k.ptx
        kernels libk.so "ptx:$pair"
        assertEquals "$pair" "$(nvidia_accepts ptx "${ELTOOL_DRIVER%/*}/libnvidia-ptxjitcompiler.so.1" k.ptx)" \
            "$(verdicts libk.so --cuda-driver=595.45.04)"
    done
}

test_any_container_that_fits_will_do() {
    on_x86_64 || return 0
    kernels libk.so 'cubin:75::empty / cubin:80 / cubin:90 / lto:120'
    passes --gpu=8.6,9.0 libk.so
    finds 1 'gpu-code sm_120|gpu-code sm_75' --gpu=7.5,12.0 libk.so
    expect 1 eltool check --gpu=7.5 libk.so
    says out '-gencode arch=compute_75,code=sm_75'
}

test_gpus_as_users_name_them() {
    local name
    on_x86_64 || return 0
    kernels libk.so cubin:89
    for name in 8.9 89 sm_89 SM89 compute_89 l4 L40S 'RTX 4090' rtx-4070 'NVIDIA GeForce RTX 4060 Ti' \
        'NVIDIA RTX 6000 Ada Generation' 4090 '["L4", "8.9"]'; do
        passes --gpu="$name" libk.so
    done
    finds 1 'gpu-code sm_75|gpu-code sm_80' --gpu='Tesla T4, NVIDIA A100-SXM4-80GB' libk.so
    printf 'gpu = L4 H100\r\ncuda-driver = "535.104.05"\r\n' >policy
    finds 1 'gpu-code sm_90' --policy=policy libk.so
    refuses H100 eltool check --gpu=H1000 libk.so
    refuses 8.5 eltool check --gpu=8.5 libk.so
    refuses 'version of CUDA' eltool check --cuda-driver=12.4 libk.so
}

test_code_that_the_driver_cannot_read() {
    on_x86_64 || return 0
    kernels libk.so 'cubin:80 ptx:80:8.4'
    passes --gpu=A100 --cuda-driver=535 libk.so
    passes --cuda-driver=535 libk.so
    passes --gpu=H100 --cuda-driver=550.54.14 libk.so
    finds 1 'cuda-driver 550' --gpu=H100 --cuda-driver=535 libk.so
    kernels libk.so cubin:80::zstd
    finds 1 'cuda-driver 550' --cuda-driver=545 libk.so
    runtime=12040 kernels libk.so ptx:80:8.4
    finds 1 'cuda-driver 550' --gpu=H100 --cuda-driver=470 libk.so
    kernels libk.so ptx:80:12.0
    passes --cuda-driver=999 libk.so
}

test_a_runtime_that_is_too_new() {
    on_x86_64 || return 0
    runtime=12090 kernels static/libk.so ''
    program shared/app '' +libcudart.so.12
    for tree in static shared; do
        passes --provided='libcudart*' --cuda-driver=525 $tree
        finds 1 'cuda-driver 525' --provided='libcudart*' --cuda-driver=470.82 $tree
        library $tree/compat/libcuda.so.535.104.05 '' SONAME=libcuda.so.1
        passes --provided='libcudart*' --cuda-driver=470.82 $tree
    done
}

test_the_static_runtime_of_nvcc() {
    with_nvcc || return 0
    nvcc_makes libk.so -shared k.cu -gencode arch=compute_80,code=sm_80 && strip libk.so
    passes --cuda-driver=580 libk.so
    finds 1 'cuda-driver 580' --cuda-driver=575 libk.so
}

test_an_optional_plugin_is_a_warning() {
    on_x86_64 || return 0
    opening_program dist/app "$(defining api)" && kernels dist/libblas.so.1 cubin:80
    source=$(using api) kernels dist/backend.so cubin:80 +libblas.so.1 RUNPATH='$ORIGIN'
    finds 0 'gpu-code sm_90|gpu-code sm_90' --gpu=H100 dist
    program dist/tool '' +libblas.so.1 RUNPATH='$ORIGIN'
    finds 1 'gpu-code sm_90' --gpu=H100 dist/tool
    source=$(defining PyInit_ops) kernels wheel/ops.so cubin:80
    finds 1 'gpu-code sm_90' --gpu=H100 wheel
}

# ---- requires and --baseline ----

test_requires_has_the_gpus_of_all_files() {
    on_x86_64 || return 0
    kernels dist/liba.so 'cubin:75 cubin:80 ptx:90:8.0' && runtime=12040 kernels dist/libb.so 'cubin:86 cubin:90'
    same 'gpu sm_86|gpu sm_90|gpu compute_90|cuda-driver 525' grep -E '^(gpu|cuda)' <(rows kind,value requires dist)
}

test_a_dropped_gpu_and_a_raised_driver() {
    on_x86_64 || return 0
    runtime=12040 kernels old/libk.so 'cubin:70 cubin:90' && runtime=13000 kernels new/libk.so 'cubin:75 cubin:90'
    finds 0 'new-requirement driver 580|new-requirement sm_70|new-requirement sm_72' --baseline=old new
    passes --baseline=new new
    kernels old/libk.so cubin:90a && kernels new/libk.so ''
    finds 0 'new-requirement sm_90' --baseline=old new
}

. shunit2
