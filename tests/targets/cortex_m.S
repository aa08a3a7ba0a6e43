@ What a Cortex-M needs before newlib's own start: a vector table at address 0, and its FPU on.
  .syntax unified
  .thumb
  .section .vectors, "ax"
  .global vectors
vectors:
  .word 0x20400000  @ the top of the board's RAM, for a stack
  .word reset

  .thumb_func
reset:
#ifdef __ARM_FP
  ldr r0, =0xe000ed88  @ the register that grants access to coprocessors 10 and 11
  mov r1, #0xf00000
  str r1, [r0]
  dsb
  isb
#endif
  b _start
