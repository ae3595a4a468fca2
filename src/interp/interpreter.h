// The interpreter. Its handlers are generated at start, and its frames (model/method.h) lie on the
// thread's own stack between compiled ones, with no C frame in between.
#pragma once

#include "model/method.h"

// Generates it, before any other code: method_first_entry leads into it.
void interpreter_initialize(void);

// The entry word that makes a method run interpreted.
CodeAddress interpreter_entry(const MethodBody *body);

// Where a stepped thread enters it: like that, but even an empty method gets a frame.
CodeAddress interpreter_stepped_entry(Method *method);

// Where deoptimization goes on in a frame that it built. These take all they need from the frame.
// To run the frame's instruction:
CodeAddress interpreter_resume_entry(void);
// To throw the pending exception from that instruction:
CodeAddress interpreter_rethrow_entry(void);
// To finish the call that the instruction makes, by pushing RESULT_REGISTER; also a return address:
CodeAddress interpreter_return_entry(Opcode invoke, int result_slots);
