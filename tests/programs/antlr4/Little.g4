grammar Little;

program    : statement* EOF ;
statement  : NAME '=' expression ';'                                   # Assign
           | 'if' '(' expression ')' statement ('else' statement)?     # If
           | 'while' '(' expression ')' statement                      # While
           | '{' statement* '}'                                        # Block
           ;
expression : NAME '(' (expression (',' expression)*)? ')'
           | <assoc=right> expression '^' expression
           | expression ('*' | '/') expression
           | expression ('+' | '-') expression
           | '(' expression ')' | NAME | NUMBER | STRING
           ;

NAME    : [\p{Letter}_] [\p{Letter}0-9_]* ;
NUMBER  : [0-9]+ ('.' [0-9]+)? ;
STRING  : '"' (~["\\] | '\\' .)* '"' ;
COMMENT : '/*' .*? '*/' -> channel(HIDDEN) ;
SPACE   : [ \t\r\n]+ -> skip ;
