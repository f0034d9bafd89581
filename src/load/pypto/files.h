/* What PyPTO leaves in a run directory besides the trace. */
#ifndef DEPVERIFY_LOAD_PYPTO_FILES_H
#define DEPVERIFY_LOAD_PYPTO_FILES_H

#define PROGRAM_FILE "program.json"
#define CONTROL_FLOW_FOLDER "kernel_aicpu"
#define CONTROL_FLOW_PATTERN "controlFlow_host_*.cpp"
#define CONTROL_FLOW_FILES CONTROL_FLOW_FOLDER "/" CONTROL_FLOW_PATTERN

#endif
