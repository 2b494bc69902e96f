// A boot sector that runs a program with AVX-512 and no operating system.
.section .boot, "ax"
.code16
  cli
  xor %ax, %ax
  mov %ax, %ds
  mov %ax, %es
  mov %ax, %ss
  mov $0x7c00, %sp

  // Have the BIOS read what follows this sector: 18 times 32 KiB.
  mov $18, %cx
1:
  mov $request, %si
  mov $0x42, %ah
  int $0x13
  addw $0x800, request + 6
  addw $64, request + 8
  loop 1b

  // Open the memory above 1 MiB, and map the first 4 MiB as two large pages.
  mov $2, %al
  out %al, $0x92
  mov $0x1000, %di
  mov $0x1800, %cx
  xor %ax, %ax
  rep stosw
  movl $0x2003, 0x1000
  movl $0x3003, 0x2000
  movl $0x83, 0x3000
  movl $0x200083, 0x3008
  mov $0x1000, %eax
  mov %eax, %cr3

  // Enter long mode, with SSE and XSAVE on.
  mov $0x40620, %eax
  mov %eax, %cr4
  mov $0xC0000080, %ecx
  rdmsr
  or $0x100, %eax
  wrmsr
  lgdt segments
  mov $0x80000033, %eax
  mov %eax, %cr0
  ljmp $8, $2f

.code64
2:
  // Turn on the state of AVX and AVX-512, clear .bss, and run.
  mov $0x400000, %rsp
  xor %ecx, %ecx
  xor %edx, %edx
  mov $0xE7, %eax
  xsetbv
  mov $__bss_start, %edi
  mov $_end, %ecx
  sub %edi, %ecx
  xor %eax, %eax
  rep stosb
  call main
  call abort

request:  // Its size, the sectors to read, their offset and segment, and the first sector.
  .word 16, 64, 0, 0x7e0
  .quad 1
descriptors:
  .quad 0, 0x00209A0000000000
segments:
  .word 15
  .long descriptors
.org 510
.word 0xAA55
