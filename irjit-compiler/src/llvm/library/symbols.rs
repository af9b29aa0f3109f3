//! Every function of LLVM's C API that inkwell or irjit names. One that is missing here shows as
//! an undefined symbol when a program is linked.
//!
//! A library that lacks one of those `called` is refused, so move a name there when irjit comes to
//! use it. The targets are asked for apart, and the `others` only have to link.

super::stubs::stubs! {
    called: [
        LLVMABISizeOfType LLVMAddAttributeAtIndex LLVMAddCallSiteAttribute LLVMAddCase
        LLVMAddFunction LLVMAddGlobal LLVMAddGlobalInAddressSpace LLVMAddIncoming LLVMAddModuleFlag
        LLVMAddNamedMetadataOperand LLVMAppendBasicBlockInContext LLVMArrayType2
        LLVMBFloatTypeInContext LLVMBuildAlloca LLVMBuildArrayAlloca LLVMBuildAtomicCmpXchg
        LLVMBuildAtomicRMW LLVMBuildBinOp LLVMBuildBr LLVMBuildCall2 LLVMBuildCast LLVMBuildCondBr
        LLVMBuildExtractElement LLVMBuildExtractValue LLVMBuildFCmp LLVMBuildFNeg LLVMBuildFreeze
        LLVMBuildGEP2 LLVMBuildICmp LLVMBuildInBoundsGEP2 LLVMBuildInsertElement
        LLVMBuildInsertValue LLVMBuildLoad2 LLVMBuildNSWAdd LLVMBuildNSWMul LLVMBuildNUWAdd
        LLVMBuildPhi LLVMBuildRet LLVMBuildRetVoid LLVMBuildSelect LLVMBuildShuffleVector
        LLVMBuildStore LLVMBuildSwitch LLVMBuildUnreachable LLVMCanValueUseFastMathFlags
        LLVMConstInt LLVMConstIntOfArbitraryPrecision LLVMConstNull LLVMConstPointerNull
        LLVMConstReal LLVMConstStringInContext2 LLVMConstStructInContext LLVMConstVector
        LLVMContextCreate LLVMContextDispose LLVMContextSetDiagnosticHandler
        LLVMCopyStringRepOfTargetData LLVMCountBasicBlocks LLVMCountParams
        LLVMCountStructElementTypes LLVMCreateBuilderInContext LLVMCreateDIBuilder
        LLVMCreateEnumAttribute LLVMCreateMessage LLVMCreatePassBuilderOptions
        LLVMCreateStringAttribute LLVMCreateTargetDataLayout LLVMCreateTargetMachine
        LLVMDIBuilderCreateCompileUnit LLVMDIBuilderCreateDebugLocation LLVMDIBuilderCreateFile
        LLVMDIBuilderCreateFunction LLVMDIBuilderCreateLexicalBlockFile
        LLVMDIBuilderCreateSubroutineType LLVMDIBuilderFinalize LLVMDILocationGetColumn
        LLVMDILocationGetLine LLVMDILocationGetScope LLVMDISubprogramGetLine
        LLVMDebugMetadataVersion LLVMDisposeBuilder LLVMDisposeDIBuilder LLVMDisposeExecutionEngine
        LLVMDisposeMemoryBuffer LLVMDisposeMessage LLVMDisposeModule LLVMDisposePassBuilderOptions
        LLVMDisposeTargetData LLVMDisposeTargetMachine LLVMDoubleTypeInContext
        LLVMFloatTypeInContext LLVMFunctionType LLVMGetArrayLength LLVMGetBasicBlockParent
        LLVMGetBufferSize LLVMGetBufferStart LLVMGetCalledFunctionType LLVMGetCalledValue
        LLVMGetDataLayoutStr LLVMGetDiagInfoDescription LLVMGetDiagInfoSeverity LLVMGetElementType
        LLVMGetEnumAttributeKindForName LLVMGetErrorMessage LLVMGetFirstBasicBlock
        LLVMGetFirstFunction LLVMGetFirstInstruction LLVMGetFirstUse LLVMGetHostCPUName
        LLVMGetInlineAsm LLVMGetInsertBlock LLVMGetInstructionOpcode LLVMGetIntTypeWidth
        LLVMGetIntrinsicID LLVMGetLastInstruction LLVMGetMDKindIDInContext LLVMGetNamedFunction
        LLVMGetNamedGlobal LLVMGetNextBasicBlock LLVMGetNextFunction LLVMGetNextInstruction
        LLVMGetNumOperands LLVMGetOperand LLVMGetParam LLVMGetParams LLVMGetPointerAddressSpace
        LLVMGetPreviousInstruction LLVMGetReturnType LLVMGetStructElementTypes LLVMGetSubprogram
        LLVMGetTargetFromTriple LLVMGetTargetMachineTriple LLVMGetTypeKind LLVMGetUndef
        LLVMGetValueKind LLVMGetValueName2 LLVMGetVectorSize LLVMGetVersion LLVMGlobalGetValueType
        LLVMHalfTypeInContext LLVMInsertBasicBlockInContext LLVMInsertIntoBuilder
        LLVMInsertIntoBuilderWithName LLVMInstructionEraseFromParent LLVMInstructionGetDebugLoc
        LLVMInstructionRemoveFromParent LLVMInstructionSetDebugLoc LLVMInt1TypeInContext
        LLVMInt32TypeInContext LLVMInt64TypeInContext LLVMIntTypeInContext LLVMIsABasicBlock
        LLVMIsAConstantArray LLVMIsAConstantDataArray LLVMIsAFunction LLVMIsAInstruction
        LLVMIsAMDNode LLVMIsAMDString LLVMIsConstant LLVMIsNull LLVMIsOpaqueStruct
        LLVMIsPackedStruct LLVMIsPoison LLVMIsUndef LLVMLookupIntrinsicID LLVMMDNodeInContext2
        LLVMMDStringInContext2 LLVMMetadataAsValue LLVMMetadataReplaceAllUsesWith
        LLVMModuleCreateWithNameInContext LLVMMoveBasicBlockAfter LLVMPointerTypeInContext
        LLVMPositionBuilderAtEnd LLVMPositionBuilderBefore LLVMPrintModuleToString
        LLVMPrintTypeToString LLVMPrintValueToString LLVMRemoveEnumAttributeAtIndex
        LLVMReplaceAllUsesWith LLVMRunPasses
        LLVMSetAlignment LLVMSetCurrentDebugLocation2 LLVMSetDataLayout LLVMSetFastMathFlags
        LLVMSetFunctionCallConv LLVMSetGlobalConstant LLVMSetInitializer LLVMSetInstructionCallConv
        LLVMSetLinkage LLVMSetMetadata LLVMSetOperand LLVMSetOrdering LLVMSetSubprogram
        LLVMSetTarget LLVMSetValueName2 LLVMSetVolatile LLVMStructGetTypeAtIndex
        LLVMStructTypeInContext
        LLVMTargetMachineEmitToMemoryBuffer LLVMTemporaryMDNode LLVMTypeOf LLVMValueAsBasicBlock
        LLVMValueAsMetadata LLVMValueIsBasicBlock LLVMVectorType LLVMVerifyModule
        LLVMVoidTypeInContext
    ]
    others: [
        LLVMABIAlignmentOfType LLVMAddAnalysisPasses LLVMAddClause LLVMAddDestination
        LLVMAddGlobalMapping LLVMAddModule LLVMAlignOf LLVMAppendExistingBasicBlock LLVMArrayType
        LLVMBasicBlockAsValue LLVMBinaryCopyMemoryBuffer LLVMBinaryGetType LLVMBlockAddress
        LLVMBuildAShr LLVMBuildAdd LLVMBuildAddrSpaceCast LLVMBuildAggregateRet LLVMBuildAnd
        LLVMBuildArrayMalloc LLVMBuildBitCast LLVMBuildCallWithOperandBundles LLVMBuildExactSDiv
        LLVMBuildFAdd LLVMBuildFDiv LLVMBuildFMul LLVMBuildFPCast LLVMBuildFPExt LLVMBuildFPToSI
        LLVMBuildFPToUI LLVMBuildFPTrunc LLVMBuildFRem LLVMBuildFSub LLVMBuildFence LLVMBuildFree
        LLVMBuildGlobalString LLVMBuildGlobalStringPtr LLVMBuildIndirectBr LLVMBuildIntCast
        LLVMBuildIntCast2 LLVMBuildIntToPtr LLVMBuildInvoke2 LLVMBuildIsNotNull LLVMBuildIsNull
        LLVMBuildLShr LLVMBuildLandingPad LLVMBuildMalloc LLVMBuildMemCpy LLVMBuildMemMove
        LLVMBuildMemSet LLVMBuildMul LLVMBuildNSWNeg LLVMBuildNSWSub LLVMBuildNUWMul LLVMBuildNUWNeg
        LLVMBuildNUWSub LLVMBuildNeg LLVMBuildNot LLVMBuildOr LLVMBuildPointerCast LLVMBuildPtrDiff2
        LLVMBuildPtrToInt LLVMBuildResume LLVMBuildSDiv LLVMBuildSExt LLVMBuildSExtOrBitCast
        LLVMBuildSIToFP LLVMBuildSRem LLVMBuildShl LLVMBuildStructGEP2 LLVMBuildSub LLVMBuildTrunc
        LLVMBuildTruncOrBitCast LLVMBuildUDiv LLVMBuildUIToFP LLVMBuildURem LLVMBuildVAArg
        LLVMBuildXor LLVMBuildZExt LLVMBuildZExtOrBitCast LLVMByteOrder LLVMCallFrameAlignmentOfType
        LLVMClearInsertionPosition LLVMCloneModule LLVMConstAdd LLVMConstAddrSpaceCast
        LLVMConstAllOnes LLVMConstArray LLVMConstArray2 LLVMConstBitCast LLVMConstExtractElement
        LLVMConstGEP2 LLVMConstInBoundsGEP2 LLVMConstInsertElement LLVMConstIntGetSExtValue
        LLVMConstIntGetZExtValue LLVMConstIntOfStringAndSize LLVMConstIntToPtr LLVMConstNSWAdd
        LLVMConstNSWNeg LLVMConstNSWSub LLVMConstNUWAdd LLVMConstNUWNeg LLVMConstNUWSub
        LLVMConstNamedStruct LLVMConstNeg LLVMConstNot LLVMConstPointerCast LLVMConstPtrToInt
        LLVMConstRealGetDouble LLVMConstRealOfStringAndSize LLVMConstShuffleVector
        LLVMConstStringInContext LLVMConstSub LLVMConstTrunc LLVMConstTruncOrBitCast LLVMConstXor
        LLVMConsumeError LLVMContextGetDiagnosticHandler LLVMCountIncoming LLVMCountParamTypes
        LLVMCreateBinary LLVMCreateDIBuilderDisallowUnresolved LLVMCreateExecutionEngineForModule
        LLVMCreateFunctionPassManagerForModule LLVMCreateGenericValueOfFloat
        LLVMCreateGenericValueOfInt LLVMCreateGenericValueOfPointer LLVMCreateInterpreterForModule
        LLVMCreateJITCompilerForModule LLVMCreateMCJITCompilerForModule
        LLVMCreateMemoryBufferWithContentsOfFile LLVMCreateMemoryBufferWithMemoryRange
        LLVMCreateMemoryBufferWithMemoryRangeCopy LLVMCreateMemoryBufferWithSTDIN
        LLVMCreateOperandBundle LLVMCreatePassManager LLVMCreateSimpleMCJITMemoryManager
        LLVMCreateTargetData LLVMCreateTargetMachineOptions LLVMCreateTargetMachineWithOptions
        LLVMCreateTypeAttribute LLVMDIBuilderCreateArrayType LLVMDIBuilderCreateAutoVariable
        LLVMDIBuilderCreateBasicType LLVMDIBuilderCreateConstantValueExpression
        LLVMDIBuilderCreateEnumerationType LLVMDIBuilderCreateEnumerator
        LLVMDIBuilderCreateExpression LLVMDIBuilderCreateGlobalVariableExpression
        LLVMDIBuilderCreateLexicalBlock LLVMDIBuilderCreateMemberType LLVMDIBuilderCreateNameSpace
        LLVMDIBuilderCreateParameterVariable LLVMDIBuilderCreatePointerType
        LLVMDIBuilderCreateReferenceType LLVMDIBuilderCreateStructType LLVMDIBuilderCreateTypedef
        LLVMDIBuilderCreateUnionType LLVMDIBuilderGetOrCreateSubrange
        LLVMDIBuilderInsertDbgValueRecordBefore LLVMDIBuilderInsertDeclareRecordAtEnd
        LLVMDIBuilderInsertDeclareRecordBefore LLVMDITypeGetAlignInBits LLVMDITypeGetOffsetInBits
        LLVMDITypeGetSizeInBits LLVMDeleteBasicBlock LLVMDeleteFunction LLVMDeleteGlobal
        LLVMDisposeBinary LLVMDisposeErrorMessage LLVMDisposeGenericValue LLVMDisposeOperandBundle
        LLVMDisposePassManager LLVMDisposeRelocationIterator LLVMDisposeSectionIterator
        LLVMDisposeSymbolIterator LLVMDisposeTargetMachineOptions LLVMDumpModule LLVMDumpValue
        LLVMElementAtOffset LLVMEnablePrettyStackTrace LLVMFP128TypeInContext
        LLVMFinalizeFunctionPassManager LLVMFindFunction LLVMFreeMachineCodeForFunction
        LLVMGenericValueIntWidth LLVMGenericValueToFloat LLVMGenericValueToInt
        LLVMGenericValueToPointer LLVMGetAlignment LLVMGetAllocatedType LLVMGetAsString
        LLVMGetAtomicRMWBinOp LLVMGetAttributeCountAtIndex LLVMGetAttributesAtIndex
        LLVMGetBasicBlockName LLVMGetBasicBlockTerminator LLVMGetBasicBlocks
        LLVMGetBitcodeModuleInContext LLVMGetCallSiteAttributeCount LLVMGetCallSiteAttributes
        LLVMGetCallSiteEnumAttribute LLVMGetCallSiteStringAttribute LLVMGetComdat
        LLVMGetComdatSelectionKind LLVMGetConstOpcode LLVMGetCurrentDebugLocation2
        LLVMGetDLLStorageClass LLVMGetDefaultTargetTriple LLVMGetElementAsConstant
        LLVMGetEnumAttributeAtIndex LLVMGetEnumAttributeKind LLVMGetEnumAttributeValue
        LLVMGetErrorTypeId LLVMGetExact LLVMGetExecutionEngineTargetData
        LLVMGetExecutionEngineTargetMachine LLVMGetFCmpPredicate LLVMGetFastMathFlags
        LLVMGetFirstGlobal LLVMGetFirstParam LLVMGetFirstTarget LLVMGetFunctionAddress
        LLVMGetFunctionCallConv LLVMGetGC LLVMGetGEPSourceElementType LLVMGetHostCPUFeatures
        LLVMGetICmpPredicate LLVMGetICmpSameSign LLVMGetIncomingBlock LLVMGetIncomingValue
        LLVMGetIndices LLVMGetInitializer LLVMGetInstructionCallConv LLVMGetInstructionParent
        LLVMGetIntrinsicDeclaration LLVMGetIsDisjoint LLVMGetLastBasicBlock
        LLVMGetLastEnumAttributeKind LLVMGetLastFunction LLVMGetLastGlobal LLVMGetLastParam
        LLVMGetLinkage LLVMGetMDNodeNumOperands LLVMGetMDNodeOperands LLVMGetMDString
        LLVMGetMetadata LLVMGetModuleContext LLVMGetModuleDebugMetadataVersion LLVMGetModuleFlag
        LLVMGetModuleIdentifier LLVMGetNNeg LLVMGetNSW LLVMGetNUW LLVMGetNamedMetadataNumOperands
        LLVMGetNamedMetadataOperands LLVMGetNextGlobal LLVMGetNextParam LLVMGetNextTarget
        LLVMGetNextUse LLVMGetNumArgOperands LLVMGetNumIndices LLVMGetNumOperandBundleArgs
        LLVMGetNumOperandBundles LLVMGetOperandBundleArgAtIndex LLVMGetOperandBundleAtIndex
        LLVMGetOperandBundleTag LLVMGetOperandUse LLVMGetOrInsertComdat LLVMGetOrdering
        LLVMGetParamTypes LLVMGetPersonalityFn LLVMGetPoison LLVMGetPreviousBasicBlock
        LLVMGetPreviousFunction LLVMGetPreviousGlobal LLVMGetRelocationOffset
        LLVMGetRelocationSymbol LLVMGetRelocationType LLVMGetRelocationTypeName
        LLVMGetRelocationValueString LLVMGetRelocations LLVMGetSection LLVMGetSectionAddress
        LLVMGetSectionContainsSymbol LLVMGetSectionContents LLVMGetSectionName LLVMGetSectionSize
        LLVMGetSourceFileName LLVMGetStringAttributeAtIndex LLVMGetStringAttributeKind
        LLVMGetStringAttributeValue LLVMGetStructName LLVMGetSymbolAddress LLVMGetSymbolName
        LLVMGetSymbolSize LLVMGetTailCallKind LLVMGetTarget LLVMGetTargetDescription
        LLVMGetTargetFromName LLVMGetTargetMachineCPU LLVMGetTargetMachineFeatureString
        LLVMGetTargetMachineTarget LLVMGetTargetName LLVMGetThreadLocalMode
        LLVMGetTypeAttributeValue LLVMGetTypeByName2 LLVMGetTypeContext LLVMGetUnnamedAddress
        LLVMGetUsedValue LLVMGetUser LLVMGetVisibility LLVMGetVolatile LLVMGlobalSetMetadata
        LLVMHasMetadata LLVMHasPersonalityFn LLVMInitializeAArch64AsmParser
        LLVMInitializeAArch64AsmPrinter LLVMInitializeAArch64Disassembler
        LLVMInitializeAArch64Target LLVMInitializeAArch64TargetInfo LLVMInitializeAArch64TargetMC
        LLVMInitializeAMDGPUAsmParser LLVMInitializeAMDGPUAsmPrinter LLVMInitializeAMDGPUTarget
        LLVMInitializeAMDGPUTargetInfo LLVMInitializeAMDGPUTargetMC LLVMInitializeARMAsmParser
        LLVMInitializeARMAsmPrinter LLVMInitializeARMDisassembler LLVMInitializeARMTarget
        LLVMInitializeARMTargetInfo LLVMInitializeARMTargetMC LLVMInitializeBPFAsmPrinter
        LLVMInitializeBPFDisassembler LLVMInitializeBPFTarget LLVMInitializeBPFTargetInfo
        LLVMInitializeBPFTargetMC LLVMInitializeFunctionPassManager LLVMInitializeHexagonAsmPrinter
        LLVMInitializeHexagonDisassembler LLVMInitializeHexagonTarget
        LLVMInitializeHexagonTargetInfo LLVMInitializeHexagonTargetMC LLVMInitializeLanaiAsmParser
        LLVMInitializeLanaiAsmPrinter LLVMInitializeLanaiDisassembler LLVMInitializeLanaiTarget
        LLVMInitializeLanaiTargetInfo LLVMInitializeLanaiTargetMC LLVMInitializeLoongArchAsmParser
        LLVMInitializeLoongArchAsmPrinter LLVMInitializeLoongArchDisassembler
        LLVMInitializeLoongArchTarget LLVMInitializeLoongArchTargetInfo
        LLVMInitializeLoongArchTargetMC LLVMInitializeMCJITCompilerOptions
        LLVMInitializeMSP430AsmPrinter LLVMInitializeMSP430Target LLVMInitializeMSP430TargetInfo
        LLVMInitializeMSP430TargetMC LLVMInitializeMipsAsmParser LLVMInitializeMipsAsmPrinter
        LLVMInitializeMipsDisassembler LLVMInitializeMipsTarget LLVMInitializeMipsTargetInfo
        LLVMInitializeMipsTargetMC LLVMInitializeNVPTXAsmPrinter LLVMInitializeNVPTXTarget
        LLVMInitializeNVPTXTargetInfo LLVMInitializeNVPTXTargetMC LLVMInitializePowerPCAsmParser
        LLVMInitializePowerPCAsmPrinter LLVMInitializePowerPCDisassembler
        LLVMInitializePowerPCTarget LLVMInitializePowerPCTargetInfo LLVMInitializePowerPCTargetMC
        LLVMInitializeRISCVAsmParser LLVMInitializeRISCVAsmPrinter LLVMInitializeRISCVDisassembler
        LLVMInitializeRISCVTarget LLVMInitializeRISCVTargetInfo LLVMInitializeRISCVTargetMC
        LLVMInitializeSparcAsmParser LLVMInitializeSparcAsmPrinter LLVMInitializeSparcDisassembler
        LLVMInitializeSparcTarget LLVMInitializeSparcTargetInfo LLVMInitializeSparcTargetMC
        LLVMInitializeSystemZAsmParser LLVMInitializeSystemZAsmPrinter
        LLVMInitializeSystemZDisassembler LLVMInitializeSystemZTarget
        LLVMInitializeSystemZTargetInfo LLVMInitializeSystemZTargetMC
        LLVMInitializeWebAssemblyAsmParser LLVMInitializeWebAssemblyAsmPrinter
        LLVMInitializeWebAssemblyDisassembler LLVMInitializeWebAssemblyTarget
        LLVMInitializeWebAssemblyTargetInfo LLVMInitializeWebAssemblyTargetMC
        LLVMInitializeX86AsmParser LLVMInitializeX86AsmPrinter LLVMInitializeX86Disassembler
        LLVMInitializeX86Target LLVMInitializeX86TargetInfo LLVMInitializeX86TargetMC
        LLVMInitializeXCoreAsmPrinter LLVMInitializeXCoreDisassembler LLVMInitializeXCoreTarget
        LLVMInitializeXCoreTargetInfo LLVMInitializeXCoreTargetMC LLVMInstallFatalErrorHandler
        LLVMInstructionClone LLVMInt128TypeInContext LLVMInt16TypeInContext LLVMInt8TypeInContext
        LLVMIntPtrTypeForASInContext LLVMIntPtrTypeInContext LLVMIntrinsicIsOverloaded
        LLVMIsAConstantDataVector LLVMIsAConstantInt LLVMIsAConstantVector LLVMIsATerminatorInst
        LLVMIsConditional LLVMIsConstantString LLVMIsDeclaration LLVMIsEnumAttribute
        LLVMIsExternallyInitialized LLVMIsFunctionVarArg LLVMIsGlobalConstant LLVMIsInBounds
        LLVMIsMultithreaded LLVMIsRelocationIteratorAtEnd LLVMIsStringAttribute LLVMIsTailCall
        LLVMIsThreadLocal LLVMIsTypeAttribute LLVMLinkInInterpreter LLVMLinkInMCJIT LLVMLinkModules2
        LLVMLoadLibraryPermanently LLVMMetadataTypeInContext LLVMMoveBasicBlockBefore
        LLVMMoveToContainingSection LLVMMoveToNextRelocation LLVMMoveToNextSection
        LLVMMoveToNextSymbol LLVMNormalizeTargetTriple LLVMObjectFileCopySectionIterator
        LLVMObjectFileCopySymbolIterator LLVMObjectFileIsSectionIteratorAtEnd
        LLVMObjectFileIsSymbolIteratorAtEnd LLVMOffsetOfElement LLVMPPCFP128TypeInContext
        LLVMParseBitcodeInContext LLVMParseIRInContext LLVMParseIRInContext2
        LLVMPassBuilderOptionsSetCallGraphProfile LLVMPassBuilderOptionsSetDebugLogging
        LLVMPassBuilderOptionsSetForgetAllSCEVInLoopUnroll
        LLVMPassBuilderOptionsSetLicmMssaNoAccForPromotionCap
        LLVMPassBuilderOptionsSetLicmMssaOptCap LLVMPassBuilderOptionsSetLoopInterleaving
        LLVMPassBuilderOptionsSetLoopUnrolling LLVMPassBuilderOptionsSetLoopVectorization
        LLVMPassBuilderOptionsSetMergeFunctions LLVMPassBuilderOptionsSetSLPVectorization
        LLVMPassBuilderOptionsSetVerifyEach LLVMPointerSize LLVMPointerSizeForAS LLVMPointerType
        LLVMPointerTypeIsOpaque LLVMPositionBuilder LLVMPreferredAlignmentOfGlobal
        LLVMPreferredAlignmentOfType LLVMPrintModuleToFile LLVMRemoveBasicBlockFromParent
        LLVMRemoveCallSiteEnumAttribute LLVMRemoveCallSiteStringAttribute
        LLVMRemoveModule LLVMRemoveStringAttributeAtIndex
        LLVMResetFatalErrorHandler LLVMRunFunction LLVMRunFunctionAsMain LLVMRunFunctionPassManager
        LLVMRunPassManager LLVMRunPassesOnFunction LLVMRunStaticConstructors
        LLVMRunStaticDestructors LLVMScalableVectorType LLVMSearchForAddressOfSymbol LLVMSetCleanup
        LLVMSetComdat LLVMSetComdatSelectionKind LLVMSetDLLStorageClass LLVMSetExact
        LLVMSetExternallyInitialized LLVMSetGC LLVMSetICmpSameSign LLVMSetInstrParamAlignment
        LLVMSetIsDisjoint LLVMSetIsInBounds LLVMSetModuleIdentifier LLVMSetModuleInlineAsm2
        LLVMSetNNeg LLVMSetNSW LLVMSetNUW LLVMSetParamAlignment LLVMSetPersonalityFn
        LLVMSetSection LLVMSetSourceFileName LLVMSetTailCall LLVMSetTailCallKind
        LLVMSetTargetMachineAsmVerbosity LLVMSetThreadLocal LLVMSetThreadLocalMode
        LLVMSetUnnamedAddress LLVMSetVisibility LLVMShutdown LLVMSizeOf LLVMSizeOfTypeInBits
        LLVMStoreSizeOfType LLVMStripModuleDebugInfo LLVMStructCreateNamed LLVMStructSetBody
        LLVMTargetHasAsmBackend LLVMTargetHasJIT LLVMTargetHasTargetMachine
        LLVMTargetMachineEmitToFile LLVMTargetMachineOptionsSetABI LLVMTargetMachineOptionsSetCPU
        LLVMTargetMachineOptionsSetCodeGenOptLevel LLVMTargetMachineOptionsSetCodeModel
        LLVMTargetMachineOptionsSetFeatures LLVMTargetMachineOptionsSetRelocMode LLVMTypeIsSized
        LLVMVerifyFunction LLVMViewFunctionCFG LLVMViewFunctionCFGOnly LLVMWriteBitcodeToFD
        LLVMWriteBitcodeToFile LLVMWriteBitcodeToMemoryBuffer LLVMX86FP80TypeInContext
        LLVM_InitializeAllAsmParsers LLVM_InitializeAllAsmPrinters LLVM_InitializeAllDisassemblers
        LLVM_InitializeAllTargetInfos LLVM_InitializeAllTargetMCs LLVM_InitializeAllTargets
        LLVM_InitializeNativeAsmParser LLVM_InitializeNativeAsmPrinter
        LLVM_InitializeNativeDisassembler LLVM_InitializeNativeTarget
    ]
}
