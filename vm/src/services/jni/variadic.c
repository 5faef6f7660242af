/* The variadic functions, which stable Rust cannot define. */

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

/* Returned in rax and xmm0, so that one function serves every result type. See abi.rs. */
typedef struct {
    uint64_t integer;
    double vector;
} Registers;

#define UNWRAP(...) __VA_ARGS__

/* Defines `name`, which passes its variadic arguments on to `list_form`. `last` is its last fixed parameter. */
#define VARIADIC(Result, name, list_form, parameters, arguments, last) \
    Result list_form(UNWRAP parameters, va_list list);                 \
    Result name(UNWRAP parameters, ...) {                              \
        va_list list;                                                  \
        va_start(list, last);                                          \
        Result result = list_form(UNWRAP arguments, list);             \
        va_end(list);                                                  \
        return result;                                                 \
    }

VARIADIC(void *, crease_new_object, crease_new_object_list,
         (void *env, void *type, void *method), (env, type, method), method)
VARIADIC(Registers, crease_call_virtual, crease_call_virtual_list,
         (void *env, void *object, void *method), (env, object, method), method)
VARIADIC(Registers, crease_call_nonvirtual, crease_call_nonvirtual_list,
         (void *env, void *object, void *type, void *method), (env, object, type, method), method)
VARIADIC(Registers, crease_call_static, crease_call_static_list,
         (void *env, void *type, void *method), (env, type, method), method)

/* The JDK's libraries import these from the VM. */

VARIADIC(int, jio_snprintf, jio_vsnprintf, (char *out, size_t size, const char *format), (out, size, format), format)
VARIADIC(int, jio_fprintf, jio_vfprintf, (FILE *out, const char *format), (out, format), format)

int jio_printf(const char *format, ...) {
    va_list list;
    va_start(list, format);
    int length = vprintf(format, list);
    va_end(list);
    return length;
}

/* Unlike vsnprintf, it gives -1 for text that does not fit. */
int jio_vsnprintf(char *out, size_t size, const char *format, va_list list) {
    if ((intptr_t)size <= 0) {
        return -1;
    }
    int length = vsnprintf(out, size, format, list);
    return length >= 0 && (size_t)length < size ? length : -1;
}

int jio_vfprintf(FILE *out, const char *format, va_list list) {
    return vfprintf(out, format, list);
}
