#include "opencl.h"

#include "base/scope.h"

char **prepare_opencl(enum opencl_mode mode, char **command, const char *folder)
{
    (void)mode;
    (void)command;
    (void)folder;
    fail("this depverify was built without OpenCL");
}

const char *explain_no_opencl_trace(enum opencl_mode mode, const char *program, const char *folder)
{
    (void)mode;
    (void)folder;
    return mem_printf("%s made no OpenCL call", program);
}
