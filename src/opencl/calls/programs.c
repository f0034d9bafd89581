/* Building programs, which is when their kernels' effects are inferred. */
#include "opencl/programs.h"

#include "opencl/calls.h"
#include "opencl/effects.h"
#include "opencl/helper.h"
#include "opencl/sites.h"

#include <stdio.h>

typedef void CL_CALLBACK build_callback(cl_program program, void *data);

static struct iovec field(const char *text)
{
    return (struct iovec){(void *)text, strlen(text) + 1};
}

static void empty_program(void *record)
{
    struct program *program = record;
    forget_memory(&program->variables);
    free(program->effects);
}

/* Takes over `effects`. */
static cl_program track_program(const char *call, cl_program handle, char *effects)
{
    static unsigned program_count;
    int32_t site = call_site(call);
    lock_layer();
    struct program *program = add_object(OBJECT_PROGRAM, handle, sizeof *program);
    if (program) {
        enum { SOME_BYTES = 2 };
        program->object.empty = empty_program;
        program->effects = effects;
        program->variables =
            (struct memory){.span = {make_up_address(SOME_BYTES), SOME_BYTES}, .site = site, .has_own_bytes = true};
        snprintf(program->variables.name, NAME_SIZE, "variables of program %u", ++program_count);
    } else {
        free(effects);
    }
    unlock_layer();
    return handle;
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *error)
{
    return track_program("clCreateProgramWithSource",
                         real.clCreateProgramWithSource(context, count, strings, lengths, error), NULL);
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *error)
{
    cl_program handle = real.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, error);
    char *effects = handle ? ask_helper(REQUEST_BINARY, &(struct iovec){(void *)binaries[0], lengths[0]}, 1) : NULL;
    return track_program("clCreateProgramWithBinary", handle, effects);
}

/* The version, and the extensions and features, that the device's compiler defines as macros. */
static char *device_macros(cl_device_id device)
{
    size_t size;
    char *version = QUERY(clGetDeviceInfo, device, CL_DEVICE_VERSION, &size);
    char *extensions = QUERY(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS, &size);
    cl_name_version *features = QUERY(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES, &size);
    size_t feature_count = features ? size / sizeof *features : 0;
    char *macros = NULL;
    FILE *text = open_memstream(&macros, &size);
    if (text) {
        fprintf(text, "%s\n%s", version ? version : "", extensions ? extensions : "");
        for (size_t i = 0; i < feature_count; i++)
            fprintf(text, " %s", features[i].name);
        fclose(text);
    }
    free(version);
    free(extensions);
    free(features);
    return macros;
}

/* Takes over `effects`, and returns the earlier ones. */
static char *swap_effects(cl_program handle, char *effects)
{
    lock_layer();
    struct program *program = find_object(OBJECT_PROGRAM, handle);
    char *earlier = program ? program->effects : effects;
    if (program)
        program->effects = effects;
    unlock_layer();
    return earlier;
}

/* A copy for the caller to free, or NULL. */
static char *effects_of(cl_program handle)
{
    lock_layer();
    const struct program *program = find_object(OBJECT_PROGRAM, handle);
    char *effects = program && program->effects ? strdup(program->effects) : NULL;
    unlock_layer();
    return effects;
}

/* A program from a binary keeps what it has. */
static char *infer(cl_program handle, const cl_device_id *chosen_devices, const char *options)
{
    size_t size;
    char *source = QUERY(clGetProgramInfo, handle, CL_PROGRAM_SOURCE, &size), *effects = NULL;
    cl_device_id *devices = QUERY(clGetProgramInfo, handle, CL_PROGRAM_DEVICES, &size);
    if (!source || !*source || !devices) {
        effects = effects_of(handle);
    } else {
        /* The list has not been checked by the driver yet. */
        cl_device_id device = devices[0];
        for (size_t i = 0; chosen_devices && i < size / sizeof(cl_device_id); i++)
            if (devices[i] == chosen_devices[0])
                device = devices[i];
        char *macros = device_macros(device);
        const struct iovec input[] = {
            field(macros ? macros : ""), field(options ? options : ""), {source, strlen(source)}};
        effects = ask_helper(REQUEST_SOURCE, input, sizeof input / sizeof *input);
        free(macros);
    }
    free(source);
    free(devices);
    return effects;
}

/* The effects are put in place before a build, since its callback may create kernels, and taken back if it fails. */
static cl_int end_build(cl_program program, char *earlier_effects, cl_int status)
{
    free(status == CL_SUCCESS ? earlier_effects : swap_effects(program, earlier_effects));
    return status;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    build_callback *callback, void *data)
{
    char *earlier = swap_effects(program, infer(program, count ? devices : NULL, options));
    return end_build(program, earlier, real.clBuildProgram(program, count, devices, options, callback, data));
}

/* With headers that are other programs, clang might find files of the same names instead. */
static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      cl_uint header_count, const cl_program *headers, const char **header_names,
                      build_callback *callback, void *data)
{
    char *earlier = swap_effects(program, header_count ? NULL : infer(program, count ? devices : NULL, options));
    return end_build(
        program, earlier,
        real.clCompileProgram(program, count, devices, options, header_count, headers, header_names, callback, data));
}

static cl_program link_programs(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                                cl_uint input_count, const cl_program *inputs, build_callback *callback, void *data,
                                cl_int *error)
{
    cl_program handle =
        real.clLinkProgram(context, count, devices, options, input_count, inputs, callback, data, error);
    char *effects = NULL;
    size_t size;
    FILE *text = handle ? open_memstream(&effects, &size) : NULL;
    for (cl_uint i = 0; text && i < input_count; i++) {
        char *part = effects_of(inputs[i]);
        fputs(part ? part : "", text);
        free(part);
    }
    if (text)
        fclose(text);
    return track_program("clLinkProgram", handle, effects);
}

/* A program that keeps binaries as a cache comes back with them, in this run or a later one. */
static void remember_binaries(cl_program handle, unsigned char *const *binaries)
{
    size_t size;
    char *effects = effects_of(handle);
    size_t *lengths = effects ? QUERY(clGetProgramInfo, handle, CL_PROGRAM_BINARY_SIZES, &size) : NULL;
    for (size_t i = 0; lengths && i < size / sizeof *lengths; i++)
        if (binaries[i] && lengths[i])
            free(ask_helper(REQUEST_REMEMBER, (const struct iovec[]){field(effects), {binaries[i], lengths[i]}}, 2));
    free(lengths);
    free(effects);
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t size, void *value, size_t *size_ret)
{
    cl_int status = real.clGetProgramInfo(program, name, size, value, size_ret);
    if (status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value)
        remember_binaries(program, value);
    return status;
}

static cl_int retain_program(cl_program program)
{
    return count_retain(OBJECT_PROGRAM, program, real.clRetainProgram(program));
}

static cl_int release_program(cl_program program)
{
    count_release(OBJECT_PROGRAM, program);
    return real.clReleaseProgram(program);
}

void intercept_programs(cl_icd_dispatch *layer)
{
    layer->clCreateProgramWithSource = create_with_source;
    layer->clCreateProgramWithBinary = create_with_binary;
    layer->clBuildProgram = build;
    layer->clCompileProgram = compile;
    layer->clLinkProgram = link_programs;
    layer->clGetProgramInfo = get_program_info;
    layer->clRetainProgram = retain_program;
    layer->clReleaseProgram = release_program;
}
