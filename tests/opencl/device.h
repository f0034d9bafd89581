/* What the OpenCL test programs share: the first device, and calls that exit on any error. */
#ifndef DEPVERIFY_TESTS_OPENCL_DEVICE_H
#define DEPVERIFY_TESTS_OPENCL_DEVICE_H

#include <CL/cl.h>
#include <stdbool.h>

enum { EXIT_BROKEN = 70 };

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == CL_SUCCESS)
void expect(bool holds, const char *text, int line);

void open_device(void);
cl_command_queue new_queue(bool is_out_of_order);
cl_mem new_buffer(size_t size);
cl_mem new_sub_buffer(cl_mem parent, size_t origin, size_t size);
/* Its pixels have four bytes. */
cl_mem new_image(cl_image_desc description);
cl_program new_program(const char *source, const char *options);

#endif
