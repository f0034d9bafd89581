#include "opencl/infer/ir.h"

#include <ctype.h>
#include <stdlib.h>

struct name {
    char *key;
    size_t value;
};

static char *copy(const char *text, size_t length)
{
    return mem_printf("%.*s", (int)length, text);
}

/* Of a name that starts with % or @. */
static size_t name_length(const char *name)
{
    if (name[1] == '"')
        return strcspn(name + 2, "\"") + strlen("%\"\"");
    size_t length = 1;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("$._-", name[length])))
        length++;
    return length;
}

/* Splits at the commas outside brackets, up to the end or to a bracket that was not opened. */
static char **split_operands(const char *text)
{
    char **parts = NULL;
    int depth = 0;
    for (const char *start = text;; text++) {
        if (*text)
            depth += !!strchr("([{<", *text) - !!strchr(")]}>", *text);
        bool is_end = !*text || depth < 0;
        if ((is_end || (*text == ',' && !depth)) && text > start) {
            arrput(parts, copy(start, (size_t)(text - start)));
            start = text + 1;
        }
        if (is_end)
            return parts;
    }
}

/* "_Z7vstore4Dv4_fmPU3AS1f" is vstore4. */
static const char *demangle(const char *name, size_t length)
{
    char *plain = (char *)name;
    if (has_prefix(name, "_Z"))
        length = strtoul(name + strlen("_Z"), &plain, 10);
    return copy(plain, length);
}

/* Global, constant or generic. Images are such pointers too, or `target` types from LLVM 17 on. */
static bool is_global_pointer(const char *type)
{
    if (strstr(type, "opencl.sampler_t"))
        return false;
    return strstr(type, "addrspace(1)") || strstr(type, "addrspace(2)") || strstr(type, "addrspace(4)") ||
           strstr(type, "spirv.Image") || strstr(type, "spirv.Pipe");
}

/* Returns the texts of its operands. */
static char **parse_instruction(struct value *value, char *text)
{
    text += strspn(text, " ");
    if (*text == '%') {
        value->name = copy(text, name_length(text));
        text += strlen(value->name) + strlen(" = ");
    }
    if (has_prefix(text, "tail ") || has_prefix(text, "notail "))
        text = strchr(text, ' ') + 1;
    value->opcode = copy(text, strcspn(text, " "));
    text += strlen(value->opcode);
    if (strcmp(value->opcode, "call") != 0) {
        char **operands = split_operands(text);
        value->is_global_pointer = operands && is_global_pointer(operands[0]);
        return operands;
    }
    char *callee = strchr(text, '@');
    value->callee = callee ? demangle(callee + 1, name_length(callee) - 1) : "";
    /* Built-in functions have mangled names, but for these. */
    value->is_own_call = !callee || !(has_prefix(callee, "@_Z") || has_prefix(callee, "@llvm.") ||
                                      has_prefix(callee, "@printf(") || has_prefix(callee, "@__translate_sampler"));
    char *arguments = callee ? strchr(callee, '(') : NULL;
    value->is_global_pointer = callee && is_global_pointer(copy(text, (size_t)(callee - text)));
    return split_operands(arguments ? arguments + 1 : text);
}

static void link_operands(struct function *function, char **variables)
{
    struct name *names = NULL;
    FOR_EACH (variable, variables)
        shput(names, *variable, VARIABLES_VALUE);
    for (size_t i = 0; i < arrlenu(function->values); i++)
        if (function->values[i].name)
            shput(names, function->values[i].name, i);
    for (size_t i = 0; i < arrlenu(function->values); i++)
        FOR_EACH (text, function->values[i].texts) {
            size_t *named = NULL;
            for (const char *name = *text; (name = strpbrk(name, "%@")); name++) {
                char *key = copy(name, name_length(name));
                ptrdiff_t found = shgeti(names, key);
                mem_free(key);
                if (found >= 0) {
                    arrput(named, names[found].value);
                    arrput(function->values[names[found].value].users, i);
                }
            }
            arrput(function->values[i].operands, named);
        }
}

/* `lines` starts with the `define`. */
static struct function parse_function(char **lines, char **variables)
{
    const char *name = strchr(*lines, '@');
    struct function function = {copy(name + 1, name_length(name) - 1), .has_variables = variables};
    char **parameters = split_operands(strchr(name, '(') + 1);
    arrput(function.values, ((struct value){.opcode = "parameter", .is_global_pointer = true}));
    FOR_EACH (text, parameters) {
        const char *last = strrchr(*text, '%');
        struct value parameter = {last ? copy(last, name_length(last)) : NULL, "parameter",
                                  .is_global_pointer = is_global_pointer(*text)};
        arrput(function.values, parameter);
    }
    function.parameter_count = arrlenu(parameters);

    size_t block = 0;
    for (char **line = lines + 1; *line && **line != '}'; line++) {
        struct value value = {0};
        if (**line == ' ') {
            value.texts = parse_instruction(&value, *line);
        } else {
            block = arrlenu(function.values);
            value = (struct value){mem_printf("%%%.*s", (int)strcspn(*line, ":"), *line), "label"};
        }
        value.block = block;
        arrput(function.values, value);
    }
    link_operands(&function, variables);
    return function;
}

/* The cases of a switch, each on a line of its own, join its line. */
static char **split_lines(char *ir)
{
    for (char *end = ir; *end; end++)
        if (*end == '\n' && (has_prefix(end, "\n    ") || has_prefix(end, "\n  ]")))
            *end = ' ';
    char **lines = NULL, *state;
    for (char *line = strtok_r(ir, "\n", &state); line; line = strtok_r(NULL, "\n", &state))
        arrput(lines, line);
    arrput(lines, NULL);
    return lines;
}

struct function *parse_kernels(char *ir)
{
    char **variables = NULL;
    struct function *kernels = NULL;
    for (char **line = split_lines(ir); *line; line++)
        if (**line == '@' && strstr(*line, " addrspace(1) global "))
            arrput(variables, copy(*line, name_length(*line)));
        else if (has_prefix(*line, "define ") && strstr(*line, " spir_kernel "))
            arrput(kernels, parse_function(line, variables));
    return kernels;
}
