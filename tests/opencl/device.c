#include "device.h"

#include <stdio.h>
#include <stdlib.h>

cl_platform_id platform;
cl_device_id device;
cl_context context;

void expect(bool holds, const char *text, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: %s does not hold\n", line, text);
        exit(EXIT_BROKEN);
    }
}

void open_device(void)
{
    cl_int status;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    OK(status);
}

cl_command_queue new_queue(bool is_out_of_order)
{
    cl_command_queue queue =
        clCreateCommandQueue(context, device, is_out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, NULL);
    EXPECT(queue);
    return queue;
}

cl_mem new_buffer(size_t size)
{
    cl_mem buffer = clCreateBuffer(context, 0, size, NULL, NULL);
    EXPECT(buffer);
    return buffer;
}

cl_mem new_sub_buffer(cl_mem parent, size_t origin, size_t size)
{
    cl_mem buffer = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, NULL);
    EXPECT(buffer);
    return buffer;
}

cl_mem new_image(cl_image_desc description)
{
    cl_mem image = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &description, NULL, NULL);
    EXPECT(image);
    return image;
}

cl_program new_program(const char *source, const char *options)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}
